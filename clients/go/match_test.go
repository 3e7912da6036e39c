package salvo_test

import (
	"bytes"
	"context"
	"math"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"salvo"
	pb "salvo/salvov1"
)

// longMatch is 30 s at 32 Hz, with recoil, grenades always in the air, and shots that look 20 s back.
func longMatch() (ticks []*pb.PlayRequest) {
	for n := uint64(0); n < 960; n++ {
		now := float64(n) / 32
		tick := ballAt(-2-float32(n)/512, now)
		tick.Tick, tick.Shots[0].ViewTime = n, proto.Float64(math.Max(now-20, 0))
		if n%8 == 0 {
			tick.Shots = append(tick.Shots, ahead("grenade", n+2, now), ahead("smg", n+3, now))
		}
		ticks = append(ticks, tick)
	}
	ticks[0].Setup = setupIn(salvo.MeshID(wall(-6)))
	ticks[0].Setup.Meshes = []*pb.Mesh{wall(-6)}
	return ticks
}

// undisturbed uses none of the client's code.
func undisturbed(s *server, ticks []*pb.PlayRequest) (answers []*pb.PlayResponse) {
	conn := must(grpc.Dial(s.address, grpc.WithInsecure()))
	defer conn.Close()
	stream := must(pb.NewSalvoServiceClient(conn).Play(ctx))
	for _, tick := range ticks {
		check(stream.Send(tick))
		answers = append(answers, must(stream.Recv()))
	}
	return answers
}

func TestAMatchOutlivesAKilledServerAndADrainingOne(t *testing.T) {
	ticks := longMatch()
	want := undisturbed(startServer(t), ticks)
	expectDistance(t, want[900].Results, 1+260.0/512) // Where the ball was 640 ticks before.
	if len(want[800].Flights) == 0 {
		t.Fatal("no grenade is in the air")
	}

	draining, killed := startServer(t, "--drain-seconds", "600"), startServer(t)
	match := connect(t, salvo.Config{}, draining, killed, startServer(t)).Play()
	defer match.Close()
	go func() {
		for _, tick := range ticks {
			switch tick.Tick {
			case 100:
				check(draining.command.Process.Signal(syscall.SIGTERM))
				time.Sleep(300 * time.Millisecond)
			case 800:
				killed.freeze() // So that it dies with ticks unanswered.
				time.AfterFunc(100*time.Millisecond, killed.kill)
			}
			check(match.Send(ctx, tick))
		}
	}()
	for n := range ticks {
		got := must(match.Recv(ctx))
		got.Draining = false
		if !bytes.Equal(must(proto.Marshal(got)), must(proto.Marshal(want[n]))) {
			t.Errorf("tick %d differs", n)
		}
	}
	if match.StreamsOpened() != 3 {
		t.Errorf("it was on %d streams, want 3", match.StreamsOpened())
	}
}

func started(client *salvo.Client) *salvo.Match {
	match, first := client.Play(), ballAt(-10, 1)
	first.Setup = setupIn("")
	must(match.Tick(ctx, first))
	return match
}

func TestAMatchLeavesASilentServer(t *testing.T) {
	silent := startServer(t)
	match := started(connect(t, salvo.Config{StallAfter: time.Second / 2, RetryFor: patience}, silent, startServer(t)))
	silent.freeze()
	expectDistance(t, must(match.Tick(ctx, ballAt(-20, 2))).Results, 19)
}

func TestAnIdleMatchGetsItsFullTimeToRetry(t *testing.T) {
	const retryFor = 500 * time.Millisecond
	s := startServer(t)
	match := started(connect(t, salvo.Config{RetryFor: retryFor}, s))
	s.kill()
	time.Sleep(retryFor)
	start := time.Now()
	_, err := match.Tick(ctx, ballAt(-20, 2))
	expectError(t, err, salvo.ErrUnavailable)
	if tried := time.Since(start); tried < retryFor/3 {
		t.Errorf("it gave up after %v", tried)
	}
}

func TestAFailedTickIsTheOnlyOneLost(t *testing.T) {
	match := started(connect(t, salvo.Config{}, startServer(t)))
	check(match.Send(ctx, ballAt(-20, 0)))
	check(match.Send(ctx, ballAt(-30, 2)))
	_, err := match.Recv(ctx)
	expectError(t, err, salvo.ErrInvalidRequest)
	expectDistance(t, must(match.Recv(ctx)).Results, 29)
	expectError(t, match.Err(), nil)
	match.Close()
	expectError(t, match.Send(ctx, ballAt(-30, 3)), salvo.ErrClosed)
}

func TestATickAfterATimeoutGetsItsOwnAnswer(t *testing.T) {
	s := startServer(t)
	match := started(connect(t, salvo.Config{}, s))
	s.freeze()
	short, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	_, err := match.Tick(short, ballAt(-20, 2))
	expectError(t, err, context.DeadlineExceeded)
	check(s.command.Process.Signal(syscall.SIGCONT))
	expectDistance(t, must(match.Tick(ctx, ballAt(-30, 3))).Results, 29)
}

func TestAnAddedBodyBringsItsMeshBeforeLaterTicks(t *testing.T) {
	first := startServer(t)
	client := connect(t, salvo.Config{}, first, startServer(t))
	door := &pb.Part{Shape: &pb.Part_Mesh{Mesh: must(client.PutMesh(ctx, wall(-3))).Id}}
	first.kill()
	match := started(client)
	check(match.Send(ctx, &pb.PlayRequest{AddBodies: map[string]*pb.Body{"ball": {Parts: []*pb.Part{door}}}}))
	check(match.Send(ctx, ballAt(-1, 2)))
	must(match.Recv(ctx))
	expectDistance(t, must(match.Recv(ctx)).Results, 4)
}
