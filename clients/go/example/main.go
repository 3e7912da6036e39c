// Plays a second of a match: a rifle fires at a head that crosses its aim.
//
//	salvo serve &
//	go run ./example -address 127.0.0.1:50051
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"salvo"
	pb "salvo/salvov1"

	"google.golang.org/protobuf/proto"
)

const tickRate = 64

func setup() *pb.Setup {
	head := &pb.Part{
		Name:             "head",
		Shape:            &pb.Part_Sphere{Sphere: &pb.Sphere{Radius: 0.12}},
		DamageMultiplier: proto.Float32(3),
	}
	return &pb.Setup{
		Weapons: map[string]*pb.Weapon{"rifle": {Range: 100, Damage: 30}},
		Bodies:  map[string]*pb.Body{"player": {Parts: []*pb.Part{head}}},
	}
}

func tick(number uint64) *pb.PlayRequest {
	now := float64(number) / tickRate
	target := &pb.Entity{Id: 2, Body: "player", Pose: &pb.Pose{Position: &pb.Vec3{X: float32(2*now - 1), Z: -20}}}
	request := &pb.PlayRequest{Tick: number, Snapshots: []*pb.Snapshot{{Time: now, Entities: []*pb.Entity{target}}}}
	if number == 0 {
		request.Setup = setup()
	}
	if number%8 == 0 {
		request.Shots = []*pb.Shot{{Id: number + 1, Shooter: 1, Weapon: "rifle", Aim: &pb.Vec3{Z: -1}, Time: now}}
	}
	return request
}

func play(ctx context.Context, config salvo.Config) error {
	client, err := salvo.NewClient(config)
	if err != nil {
		return err
	}
	defer client.Close()
	match := client.Play()
	defer match.Close()

	// The game's loop sends without waiting. If Send fails, so does Recv.
	go func() {
		clock := time.NewTicker(time.Second / tickRate)
		defer clock.Stop()
		for number := uint64(0); number < tickRate && match.Send(ctx, tick(number)) == nil; number++ {
			<-clock.C
		}
	}()
	for i := 0; i < tickRate; i++ {
		response, err := match.Recv(ctx)
		if err != nil {
			return err
		}
		for _, result := range response.Results {
			for _, damage := range result.Damage {
				fmt.Printf("tick %d: entity %d takes %g\n", response.Tick, damage.Entity, damage.Amount)
			}
		}
	}
	return nil
}

func main() {
	address := flag.String("address", "127.0.0.1:50051", "the server's HOST:PORT")
	flag.Parse()
	config := salvo.Config{Addresses: []string{*address}, Token: os.Getenv("SALVO_TOKEN")}
	if err := play(context.Background(), config); err != nil {
		log.Fatal(err)
	}
}
