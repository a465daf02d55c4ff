package server

import (
	"context"
	"time"

	"github.com/andon/andon/graph"
	"github.com/andon/andon/internal/allowance"
)

func newAllowance(limits Limits) *allowance.Allowance {
	return allowance.New(allowance.Config{
		BodyBytes: limits.BodyBytes, OperationBytes: limits.OperationBytes, SharedBytes: limits.SharedBytes,
		OperationTime: time.Duration(limits.OperationSeconds) * time.Second, Identify: graph.Identify,
	})
}

// metered holds a read to the limits of one operation. What it loaded stays counted until its request ends.
func metered[Reply any](request context.Context, s *Server, lane allowance.Lane, read func(context.Context) (Reply, error)) (reply Reply, err error) {
	ctx, meter := s.allowance.Begin(request, lane)
	defer func() {
		if sent := meter.Finish(request, meter.Bytes()); err != nil {
			sent()
		}
	}()
	return allowance.Read(ctx, read)
}

// reading meters a route that changes nothing.
func reading[Reply any](s *Server, handle func(context.Context, request[noBody]) (Reply, error)) func(context.Context, request[noBody]) (Reply, error) {
	return func(ctx context.Context, call request[noBody]) (Reply, error) {
		return metered(ctx, s, allowance.Queries, func(ctx context.Context) (Reply, error) { return handle(ctx, call) })
	}
}
