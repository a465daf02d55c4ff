package server

import (
	"context"

	"github.com/andon/andon/internal/gate"
)

type owedReply struct {
	Permits []*permitView `json:"permits"`
}

func (s *Server) owed(ctx context.Context, _ request[noBody]) (reply owedReply, err error) {
	owed, err := s.engine.Gate.Owed(ctx)
	if err == nil {
		reply.Permits, err = s.viewDispatches(ctx, owed)
	}
	return reply, err
}

func (s *Server) confirm(ctx context.Context, r request[gate.ServiceReceipt]) (permitReply, error) {
	return replyWithPermit(s.engine.Gate.Confirm(ctx, r.id, r.body))
}
