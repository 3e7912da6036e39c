package salvo

import (
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Error is the failure of a call or of a tick. For errors.Is, those with the same code are equal.
type Error struct {
	Code    codes.Code
	Message string
}

// Test for these with errors.Is. A call whose context ends returns the context's error.
var (
	// ErrInvalidRequest means that the request is wrong. The message names the field.
	ErrInvalidRequest = &Error{codes.InvalidArgument, "invalid request"}
	// ErrMeshNotFound means that the server lacks a mesh that this client was never given.
	ErrMeshNotFound = &Error{codes.NotFound, "mesh not found"}
	// ErrResourceExhausted means that the server is full, or that a message is too large.
	ErrResourceExhausted = &Error{codes.ResourceExhausted, "resource exhausted"}
	// ErrUnauthenticated means that the server wants a token, or another one.
	ErrUnauthenticated = &Error{codes.Unauthenticated, "unauthenticated"}
	// ErrUnavailable means that no server could be reached. A failed TLS handshake ends so too.
	ErrUnavailable = &Error{codes.Unavailable, "unavailable"}
	// ErrClosed means that the client or the match has been closed.
	ErrClosed = errors.New("salvo: closed")
)

func (e *Error) Error() string { return "salvo: " + e.Message }

// Is reports whether target has the same code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// GRPCStatus lets status.Code read the error.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.Code, e.Message) }

func fromStatus(err error) *Error {
	s := status.Convert(err)
	return &Error{s.Code(), s.Message()}
}
