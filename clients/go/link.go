package salvo

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"

	"salvo/salvov1"
)

// link carries a match over as many streams as it takes. One goroutine owns it.
type link struct {
	match      *Match
	config     Config
	meshes     *meshStore
	journal    journal
	unanswered []pendingTick
	outage     retries
}

type pendingTick struct {
	request         *salvov1.PlayRequest
	wantsCheckpoint bool
}

var errDraining = errors.New("the server is draining")

func (l *link) run(ctx context.Context, index int) error {
	for ; ; index = (index + 1) % len(l.config.Addresses) {
		// An idle match needs no stream.
		if len(l.unanswered) == 0 {
			select {
			case request := <-l.match.requests:
				l.accept(request)
				l.outage = retries{}
			case <-ctx.Done():
				return ErrClosed
			}
		}
		err := l.serve(ctx, l.config.Addresses[index])
		if err == errDraining {
			continue
		}
		switch cause := fromStatus(err); cause.Code {
		case codes.InvalidArgument, codes.NotFound, codes.Unauthenticated, codes.PermissionDenied, codes.Unimplemented:
			return cause // Another stream would only repeat it.
		default:
			err = l.outage.wait(ctx, l.config, cause)
		}
		if ctx.Err() != nil {
			return ErrClosed
		}
		if err != nil {
			return err
		}
	}
}

func (l *link) accept(request *salvov1.PlayRequest) {
	l.unanswered = append(l.unanswered, pendingTick{request, request.WantCheckpoint})
	l.journal.prepare(request)
}

// serve resumes the match on a new stream, and returns when that is lost.
func (l *link) serve(ctx context.Context, address string) error {
	// A tick may be slow, and its server healthy, so each round of the addresses waits longer.
	rounds := l.outage.failures / len(l.config.Addresses)
	p := openPipeline(ctx, l.config, address, l.meshes, rounds)
	defer p.close()
	p.add(l.journal.resumption...)
	for _, tick := range l.unanswered {
		p.add(tick.request)
	}
	for replayed, answers := len(l.journal.resumption), 0; ; {
		request, response, err := p.next(ctx, l.match.requests)
		if err != nil {
			return err
		}
		if request != nil {
			l.accept(request)
			p.add(request)
			continue
		}
		if answers++; answers == 1 {
			l.match.streams.Add(1)
		}
		if answers > replayed {
			isDraining := response.Draining
			if l.deliver(response); isDraining {
				return errDraining
			}
		} else if response.Code != 0 {
			return &Error{codes.Code(response.Code), "resuming: " + response.Error}
		}
	}
}

func (l *link) deliver(response *salvov1.PlayResponse) {
	tick := l.unanswered[0]
	l.unanswered, l.outage = l.unanswered[1:], retries{}
	if response.Code == 0 {
		l.journal.note(tick.request, response.Checkpoint)
		l.meshes.keep(tick.request.Setup.GetMeshes()...)
		l.meshes.keep(tick.request.AddMeshes...)
	}
	if !tick.wantsCheckpoint {
		response.Checkpoint = nil
	}
	l.match.responses <- response
}
