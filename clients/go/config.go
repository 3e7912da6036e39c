package salvo

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
)

// Config says where the servers are. Only Addresses is required.
type Config struct {
	// Addresses are each HOST:PORT. The client fails over between them.
	Addresses []string
	// TLS is off if this is nil.
	TLS *tls.Config
	// Token is sent with each call, as a bearer token.
	Token string
	// Insecure lets the token go to another machine without TLS.
	Insecure bool
	// RetryFor is how long to keep trying while no server answers. Default 5 s.
	RetryFor time.Duration
	// StallAfter is how long a match waits on a silent server before it moves. Default 2 s.
	StallAfter time.Duration
}

const (
	firstPause   = 20 * time.Millisecond
	longestPause = 500 * time.Millisecond
)

func (c Config) checked() (Config, error) {
	if len(c.Addresses) == 0 {
		return c, errors.New("salvo: Config.Addresses is empty")
	}
	c.Addresses = append([]string(nil), c.Addresses...)
	c.Token = strings.TrimSpace(c.Token)
	for _, address := range c.Addresses {
		if c.Token != "" && c.TLS == nil && !c.Insecure && !isLocal(address) {
			return c, fmt.Errorf("salvo: the token would reach %s unencrypted: set Config.TLS, "+
				"or Config.Insecure if that network is trusted", address)
		}
	}
	if c.RetryFor <= 0 {
		c.RetryFor = 5 * time.Second
	}
	if c.StallAfter <= 0 {
		c.StallAfter = 2 * time.Second
	}
	return c, nil
}

func isLocal(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback() || strings.HasPrefix(address, "unix:")
}

// dial does not wait for the connection.
func (c Config) dial(address string) (*grpc.ClientConn, error) {
	security := grpc.WithInsecure()
	if c.TLS != nil {
		security = grpc.WithTransportCredentials(credentials.NewTLS(c.TLS))
	}
	options := []grpc.DialOption{
		security,
		grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: firstPause, Multiplier: 2, MaxDelay: longestPause},
			MinConnectTimeout: c.RetryFor,
		}),
	}
	if c.Token != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer(c.Token)))
	}
	return grpc.Dial(address, options...)
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

// retries paces the attempts of one outage.
type retries struct {
	failures int
	giveUp   time.Time
	pause    time.Duration
}

// wait returns nil when it is time to try the next address.
func (r *retries) wait(ctx context.Context, config Config, cause *Error) error {
	if r.failures++; r.failures == 1 {
		r.giveUp, r.pause = time.Now().Add(config.RetryFor), firstPause
	}
	if r.failures%len(config.Addresses) != 0 {
		return nil
	}
	if time.Until(r.giveUp) < r.pause {
		return cause
	}
	timer := time.NewTimer(r.pause)
	defer timer.Stop()
	if r.pause *= 2; r.pause > longestPause {
		r.pause = longestPause
	}
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
