package server

import (
	"context"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/storage/allowance"
)

type owedReply struct {
	Permits []*permitView `json:"permits"`
}

func (s *Server) owed(ctx context.Context, _ request[noBody]) (reply owedReply, err error) {
	owed, err := s.engine.Gate.Owed(ctx)
	if err != nil {
		return reply, err
	}
	// If their actions are too large to show together, it shows fewer. Answering those brings the rest.
	for ; ; owed = owed[:len(owed)/2] {
		reply.Permits, err = metered(ctx, s, allowance.Answers, func(ctx context.Context) ([]*permitView, error) { return s.viewDispatches(ctx, owed) })
		if !fault.Is(err, fault.LimitExceeded) || len(owed) <= 1 {
			return reply, err
		}
	}
}

func (s *Server) confirm(ctx context.Context, r request[gate.ServiceReceipt]) (permitReply, error) {
	return replyWithPermit(s.engine.Gate.Confirm(ctx, r.id, r.body))
}
