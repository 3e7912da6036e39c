package salvo_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"salvo"
	pb "salvo/salvov1"
)

// Long, so that a busy machine is not mistaken for a stalled server.
const patience = time.Minute

var ctx = context.Background()

type server struct {
	address string
	command *exec.Cmd
}

func startServer(t *testing.T, arguments ...string) *server {
	t.Helper()
	arguments = append([]string{"serve", "--listen", "127.0.0.1:0", "--backend", "reference"}, arguments...)
	s := &server{command: exec.Command(os.Getenv("SALVO_PROGRAM"), arguments...)}
	output := must(s.command.StdoutPipe())
	if err := s.command.Start(); err != nil {
		t.Fatalf("SALVO_PROGRAM must name the salvo program: %v", err)
	}
	t.Cleanup(s.kill)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, rest, found := strings.Cut(lines.Text(), "listening on "); found {
			s.address = strings.Fields(rest)[0]
			return s
		}
	}
	t.Fatal("the server did not start")
	return nil
}

func (s *server) kill() {
	_ = s.command.Process.Kill()
	_ = s.command.Wait()
}

func (s *server) freeze() {
	check(s.command.Process.Signal(syscall.SIGSTOP))
	must(syscall.Wait4(s.command.Process.Pid, nil, syscall.WUNTRACED, nil))
}

func connect(t *testing.T, config salvo.Config, servers ...*server) *salvo.Client {
	for _, s := range servers {
		config.Addresses = append(config.Addresses, s.address)
	}
	if config.StallAfter == 0 {
		config.StallAfter = patience
	}
	client := must(salvo.NewClient(config))
	t.Cleanup(client.Close)
	return client
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func parse[M proto.Message](message M, text string) M {
	check(prototext.Unmarshal([]byte(text), message))
	return message
}

func wall(z float32) *pb.Mesh {
	return &pb.Mesh{Positions: []float32{-50, -50, z, 50, -50, z, 0, 50, z}, Indices: []uint32{0, 1, 2}}
}

func setupIn(level string) *pb.Setup {
	return parse(&pb.Setup{}, `level: "`+level+`" max_rewind_seconds: 20
		weapons { key: "rifle" value { range: 100 damage: 30 } }
		weapons { key: "smg" value { range: 100 recoil { top_degrees: 0.1 recovery_seconds: 1 } } }
		weapons { key: "grenade" value { range: 100 radius: 0.05 blast { radius: 9 damage: 9 }
			projectile { speed: 15 gravity: 2 lifetime_seconds: 2 bounce { restitution: 0.5 } } } }
		bodies { key: "ball" value { parts { sphere { radius: 1 } } } }`)
}

func ahead(weapon string, id uint64, time float64) *pb.Shot {
	return &pb.Shot{Id: id, Weapon: weapon, Aim: &pb.Vec3{Z: -1}, Time: time, Continues: true}
}

// ballAt is a tick with a ball of radius 1 on the line of one shot.
func ballAt(z float32, time float64) *pb.PlayRequest {
	ball := &pb.Entity{Id: 7, Body: "ball", Pose: &pb.Pose{Position: &pb.Vec3{Z: z}}}
	return &pb.PlayRequest{
		Snapshots: []*pb.Snapshot{{Time: time, Entities: []*pb.Entity{ball}}},
		Shots:     []*pb.Shot{ahead("rifle", 1, time)},
		Detail:    pb.Detail_DETAIL_HITS,
	}
}

func expectDistance(t *testing.T, results []*pb.ShotResult, want float32) {
	t.Helper()
	if got := results[0].RayDistances[0]; got != want {
		t.Errorf("the ray went %g, want %g", got, want)
	}
}
