// Package salvo calls Salvo servers. It fails over between them, sends a mesh to one that lacks it,
// and moves a match to another when its own is lost. The messages are in package salvov1.
package salvo

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"salvo/salvov1"
)

// Client is safe for concurrent use.
type Client struct {
	config    Config
	conns     []*grpc.ClientConn
	preferred atomic.Int32
	meshes    meshStore
	life      context.Context
	end       context.CancelFunc
}

// NewClient returns at once, and connects in the background.
func NewClient(config Config) (*Client, error) {
	config, err := config.checked()
	if err != nil {
		return nil, err
	}
	c := &Client{config: config}
	c.life, c.end = context.WithCancel(context.Background())
	for _, address := range config.Addresses {
		conn, err := config.dial(address)
		if err != nil {
			c.Close()
			return nil, err
		}
		c.conns = append(c.conns, conn)
	}
	return c, nil
}

// Close ends the client's calls and matches.
func (c *Client) Close() {
	c.end()
	for _, conn := range c.conns {
		_ = conn.Close() // It fails only when it is closed already.
	}
}

// GetInfo returns the server's version, backend and limits.
func (c *Client) GetInfo(ctx context.Context) (*salvov1.GetInfoResponse, error) {
	return call(ctx, c, service.GetInfo, &salvov1.GetInfoRequest{})
}

// PutMesh stores a mesh, and keeps a copy for any server that lacks it.
func (c *Client) PutMesh(ctx context.Context, mesh *salvov1.Mesh) (*salvov1.PutMeshResponse, error) {
	response, err := call(ctx, c, service.PutMesh, &salvov1.PutMeshRequest{Mesh: mesh})
	if err == nil {
		c.meshes.keep(mesh)
	}
	return response, err
}

// ForgetMesh frees the copy that PutMesh kept.
func (c *Client) ForgetMesh(id string) { c.meshes.byID.Delete(id) }

// Fire resolves a batch of shots. An invalid shot is a result with STATUS_INVALID, not an error.
func (c *Client) Fire(ctx context.Context, request *salvov1.FireRequest) (*salvov1.FireResponse, error) {
	return compute(ctx, c, service.Fire, request)
}

// Cast traces raw rays.
func (c *Client) Cast(ctx context.Context, request *salvov1.CastRequest) (*salvov1.CastResponse, error) {
	return compute(ctx, c, service.Cast, request)
}

// Sight says who sees whom.
func (c *Client) Sight(ctx context.Context, request *salvov1.SightRequest) (*salvov1.SightResponse, error) {
	return compute(ctx, c, service.Sight, request)
}

// Estimate measures hit chances and time to kill.
func (c *Client) Estimate(ctx context.Context, request *salvov1.EstimateRequest) (*salvov1.EstimateResponse, error) {
	return compute(ctx, c, service.Estimate, request)
}

type service = salvov1.SalvoServiceClient

type method[Request, Response any] func(service, context.Context, Request, ...grpc.CallOption) (*Response, error)

type requestWithSetup interface {
	proto.Message
	GetSetup() *salvov1.Setup
}

func compute[Request requestWithSetup, Response any](ctx context.Context, c *Client, m method[Request, Response], request Request) (*Response, error) {
	response, err := call(ctx, c, m, request)
	if !errors.Is(err, ErrMeshNotFound) {
		return response, err
	}
	meshes := c.meshes.find(meshesOfSetup(request.GetSetup()))
	if meshes == nil {
		return nil, err
	}
	request = proto.Clone(request).(Request)
	request.GetSetup().Meshes = append(request.GetSetup().Meshes, meshes...)
	return call(ctx, c, m, request)
}

func call[Request, Response any](ctx context.Context, c *Client, m method[Request, Response], request Request) (*Response, error) {
	var outage retries
	for index := int(c.preferred.Load()); ; index = (index + 1) % len(c.conns) {
		response, err := m(salvov1.NewSalvoServiceClient(c.conns[index]), ctx, request)
		if err == nil {
			c.preferred.Store(int32(index))
			return response, nil
		}
		// The server may notice the deadline a moment before the context does.
		if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
			<-ctx.Done()
		}
		switch cause := fromStatus(err); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case c.life.Err() != nil:
			return nil, ErrClosed
		case !cause.Is(ErrUnavailable):
			return nil, cause
		default:
			if err := outage.wait(ctx, c.config, cause); err != nil {
				return nil, err
			}
		}
	}
}
