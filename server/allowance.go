package server

import (
	"context"
	"time"

	"github.com/andon/andon/graph"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/evidence/export"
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

// batchReader makes each batch of a long export an operation of its own, which stays counted until
// the next is asked for. The answer has begun by then, so a failure can only cut it short.
func (s *Server) batchReader(request context.Context) export.Reader {
	sent := func() {}
	return func(read func(context.Context) ([]string, error)) ([]string, error) {
		sent()
		var sending context.Context
		sending, sent = context.WithCancel(request)
		events, err := metered(sending, s, allowance.Queries, read)
		if err != nil && request.Err() == nil {
			s.logger.WarnContext(request, "an export was cut short", "error", err)
		}
		return events, err
	}
}
