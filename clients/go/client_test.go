package salvo_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"salvo"
	pb "salvo/salvov1"
)

func expectError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func fireIn(level string) *pb.FireRequest {
	return &pb.FireRequest{Setup: setupIn(level), Shots: []*pb.Shot{ahead("rifle", 1, 0)}, Detail: pb.Detail_DETAIL_RAYS}
}

func TestACallFailsOverAndBringsItsMesh(t *testing.T) {
	first, second := startServer(t), startServer(t)
	client := connect(t, salvo.Config{}, first, second)
	request := fireIn(must(client.PutMesh(ctx, wall(-7))).Id)
	first.kill()
	expectDistance(t, must(client.Fire(ctx, request)).Results, 7)
	if len(request.Setup.Meshes) > 0 {
		t.Error("the caller's request was changed")
	}
}

func TestMeshIDIsTheServers(t *testing.T) {
	mesh := wall(float32(math.Copysign(0, -1)))
	mesh.Materials, mesh.MaterialIndices = []string{"brick", "bois é"}, []uint32{1}
	want := must(connect(t, salvo.Config{}, startServer(t)).PutMesh(ctx, mesh)).Id
	if got := salvo.MeshID(mesh); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestErrorsHaveTheirKinds(t *testing.T) {
	s := startServer(t)
	client := connect(t, salvo.Config{RetryFor: 200 * time.Millisecond}, s)
	request := fireIn(strings.Repeat("0", 64))
	_, err := client.Fire(ctx, request)
	expectError(t, err, salvo.ErrMeshNotFound)

	request = fireIn("")
	request.Setup.Weapons["rifle"].Range = -1
	_, err = client.Fire(ctx, request)
	expectError(t, err, salvo.ErrInvalidRequest)
	if errors.Is(err, salvo.ErrMeshNotFound) || !strings.Contains(err.Error(), "range") {
		t.Errorf("%v should be about the range alone", err)
	}

	s.freeze()
	short, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	_, err = client.GetInfo(short)
	expectError(t, err, context.DeadlineExceeded)

	s.kill()
	_, err = client.GetInfo(ctx)
	expectError(t, err, salvo.ErrUnavailable)
	_, err = client.Play().Tick(ctx, &pb.PlayRequest{})
	expectError(t, err, salvo.ErrUnavailable)

	client.Close()
	_, err = client.GetInfo(ctx)
	expectError(t, err, salvo.ErrClosed)
}

func TestTLSAndTokens(t *testing.T) {
	const token = "0123456789abcdef0123456789abcdef"
	folder := t.TempDir()
	cert, key, tokens := filepath.Join(folder, "cert"), filepath.Join(folder, "key"), filepath.Join(folder, "token")
	must(exec.Command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=salvo",
		"-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert).Output())
	check(os.WriteFile(tokens, []byte(token), 0o600))
	s := startServer(t, "--tls-cert", cert, "--tls-key", key, "--token-file", tokens)
	trusting := &tls.Config{RootCAs: x509.NewCertPool()}
	trusting.RootCAs.AppendCertsFromPEM(must(os.ReadFile(cert)))

	for name, each := range map[string]struct {
		config salvo.Config
		want   error
	}{
		"right":       {salvo.Config{TLS: trusting, Token: token + "\n"}, nil},
		"wrong token": {salvo.Config{TLS: trusting, Token: "x"}, salvo.ErrUnauthenticated},
		"untrusted":   {salvo.Config{TLS: &tls.Config{}, Token: token, RetryFor: time.Second / 4}, salvo.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			client := connect(t, each.config, s)
			_, err := client.Fire(ctx, fireIn(""))
			expectError(t, err, each.want)
			_, err = client.Play().Tick(ctx, &pb.PlayRequest{Setup: setupIn("")})
			expectError(t, err, each.want)
		})
	}
}

func TestATokenDoesNotLeaveTheMachineUnencrypted(t *testing.T) {
	_, err := salvo.NewClient(salvo.Config{Addresses: []string{"salvo.invalid:1"}, Token: "x"})
	if err == nil || !strings.Contains(err.Error(), "unencrypted") {
		t.Errorf("got %v", err)
	}
}

func TestTheExampleHitsOnce(t *testing.T) {
	output := must(exec.Command("go", "run", "./example", "-address", startServer(t).address).Output())
	if got, want := string(output), "tick 32: entity 2 takes 90\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
