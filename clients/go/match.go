package salvo

import (
	"context"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"salvo/salvov1"
)

// MaxPending is how many ticks may have been sent and not yet received. Send waits beyond that.
const MaxPending = 64

// Match is one match. It moves to a new stream whenever it loses one, with the same answers.
// One goroutine may call Send while another calls Recv.
type Match struct {
	slots     chan struct{}
	requests  chan *salvov1.PlayRequest
	responses chan *salvov1.PlayResponse
	streams   atomic.Int32
	turn      sync.Mutex
	stop      context.CancelFunc
	done      chan struct{}
	err       error // Set before done is closed.
}

// Play starts a match, which lasts until Close, or until no server has answered for RetryFor.
func (c *Client) Play() *Match {
	ctx, stop := context.WithCancel(c.life)
	m := &Match{
		slots:     make(chan struct{}, MaxPending),
		requests:  make(chan *salvov1.PlayRequest, MaxPending),
		responses: make(chan *salvov1.PlayResponse, MaxPending),
		stop:      stop,
		done:      make(chan struct{}),
	}
	go func() {
		defer close(m.done)
		defer stop()
		l := link{match: m, config: c.config, meshes: &meshStore{fallback: &c.meshes}}
		m.err = l.run(ctx, int(c.preferred.Load()))
	}()
	return m
}

// Send queues a copy of a tick. If it returns an error, the tick is not in the match.
func (m *Match) Send(ctx context.Context, tick *salvov1.PlayRequest) error {
	select {
	case <-m.done:
		return m.err
	default:
	}
	select {
	case m.slots <- struct{}{}:
		own := &salvov1.PlayRequest{}
		proto.Merge(own, tick)
		m.requests <- own
		return nil
	case <-m.done:
		return m.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Recv returns the answer to the oldest tick that has not been received. If that tick failed, it
// returns an *Error, and the match goes on without it. If ctx ends first, the tick stays pending.
func (m *Match) Recv(ctx context.Context) (*salvov1.PlayResponse, error) {
	select {
	case response := <-m.responses:
		<-m.slots
		if response.Code != 0 {
			return nil, &Error{codes.Code(response.Code), response.Error}
		}
		return response, nil
	case <-m.done:
		if len(m.responses) > 0 {
			return m.Recv(ctx)
		}
		return nil, m.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Tick sends a tick and returns its own answer. It drops the answers to earlier ticks that are
// still pending, such as that of a Tick whose context ended. Do not mix it with Recv.
func (m *Match) Tick(ctx context.Context, tick *salvov1.PlayRequest) (*salvov1.PlayResponse, error) {
	m.turn.Lock()
	defer m.turn.Unlock()
	for len(m.slots) > 0 {
		if _, err := m.Recv(ctx); err != nil && (ctx.Err() != nil || m.Err() != nil) {
			return nil, err
		}
	}
	if err := m.Send(ctx, tick); err != nil {
		return nil, err
	}
	return m.Recv(ctx)
}

// Err returns why the match has ended, or nil while it goes on.
func (m *Match) Err() error {
	select {
	case <-m.done:
		return m.err
	default:
		return nil
	}
}

// StreamsOpened returns how many streams have answered the match.
func (m *Match) StreamsOpened() int { return int(m.streams.Load()) }

// Close ends the match.
func (m *Match) Close() {
	m.stop()
	<-m.done
}
