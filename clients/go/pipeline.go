package salvo

import (
	"context"
	"io"
	"time"

	"google.golang.org/grpc/codes"

	"salvo/salvov1"
)

const (
	mostInFlight = 32
	// A large level takes its time.
	stallsAllowedForMeshes = 30
)

// pipeline is one Play stream, with several ticks in flight.
type pipeline struct {
	address    string
	meshes     *meshStore
	stallAfter time.Duration
	stall      *time.Timer
	ticks      []*salvov1.PlayRequest // Unanswered. The first inFlight have been sent.
	inFlight   int
	isRetrying bool
	toServer   chan *salvov1.PlayRequest
	fromServer chan *salvov1.PlayResponse
	failure    chan error
	hangUp     context.CancelFunc
}

func openPipeline(ctx context.Context, config Config, address string, meshes *meshStore, earlierRounds int) *pipeline {
	p := &pipeline{
		address:    address,
		meshes:     meshes,
		stallAfter: config.StallAfter * time.Duration(1+earlierRounds),
		toServer:   make(chan *salvov1.PlayRequest, mostInFlight),
		fromServer: make(chan *salvov1.PlayResponse),
		failure:    make(chan error, 1),
	}
	ctx, p.hangUp = context.WithCancel(ctx)
	go func() { p.failure <- p.pump(ctx, config) }()
	return p
}

func (p *pipeline) pump(ctx context.Context, config Config) error {
	// A connection of its own, so that a load balancer may pick another server.
	conn, err := config.dial(p.address)
	if err != nil {
		return err
	}
	defer conn.Close()
	server := salvov1.NewSalvoServiceClient(conn)
	// A tick with meshes may take long, so this finds a silent server first.
	probe, cancel := context.WithTimeout(ctx, p.stallAfter)
	defer cancel()
	if _, err := server.GetInfo(probe, &salvov1.GetInfoRequest{}); err != nil {
		if fromStatus(err).Code == codes.DeadlineExceeded {
			return p.silence()
		}
		return err
	}
	stream, err := server.Play(ctx)
	if err != nil {
		return err
	}
	go func() {
		for tick := range p.toServer {
			_ = stream.Send(tick) // Recv reports the cause.
		}
	}()
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return &Error{codes.Unavailable, p.address + " ended the stream"}
		} else if err != nil {
			return err
		}
		select {
		case p.fromServer <- response:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *pipeline) silence() error { return &Error{codes.Unavailable, "no answer from " + p.address} }

func (p *pipeline) close() {
	p.hangUp()
	close(p.toServer)
	p.stopWatching()
}

func mayNeedMeshes(tick *salvov1.PlayRequest) bool {
	return tick.Setup != nil || tick.Resume != nil || len(tick.AddBodies) > 0
}

func (p *pipeline) add(ticks ...*salvov1.PlayRequest) {
	p.ticks = append(p.ticks, ticks...)
	// No tick may overtake one that might have to be sent again.
	for p.inFlight < len(p.ticks) && p.inFlight < mostInFlight && (p.inFlight == 0 || !mayNeedMeshes(p.ticks[p.inFlight-1])) {
		p.toServer <- p.ticks[p.inFlight]
		p.inFlight++
	}
}

// watch returns a channel that fires if the oldest tick's answer is overdue.
func (p *pipeline) watch() <-chan time.Time {
	if p.inFlight == 0 {
		return nil
	}
	if p.stall == nil {
		limit := p.stallAfter
		if len(p.ticks[0].Setup.GetMeshes())+len(p.ticks[0].AddMeshes) > 0 || p.isRetrying {
			limit *= stallsAllowedForMeshes
		}
		p.stall = time.NewTimer(limit)
	}
	return p.stall.C
}

func (p *pipeline) stopWatching() {
	if p.stall != nil {
		p.stall.Stop()
		p.stall = nil
	}
}

// next waits for one of three: a new request, the oldest tick's answer, or the stream's end.
func (p *pipeline) next(ctx context.Context, requests <-chan *salvov1.PlayRequest) (*salvov1.PlayRequest, *salvov1.PlayResponse, error) {
	for {
		select {
		case request := <-requests:
			return request, nil, nil
		case response := <-p.fromServer:
			p.stopWatching()
			if codes.Code(response.Code) == codes.NotFound && mayNeedMeshes(p.ticks[0]) && !p.isRetrying {
				// A failed tick leaves no trace, so it can be sent again.
				if again := p.meshes.addTo(p.ticks[0]); again != nil {
					p.isRetrying = true
					p.toServer <- again
					continue
				}
			}
			p.ticks, p.inFlight, p.isRetrying = p.ticks[1:], p.inFlight-1, false
			p.add()
			return nil, response, nil
		case err := <-p.failure:
			return nil, nil, err
		case <-p.watch():
			return nil, nil, p.silence()
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
}
