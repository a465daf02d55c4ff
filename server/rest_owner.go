package server

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/fault"
)

type noBody struct{}

type retryBody struct {
	StopID string `json:"stopId"`
}

type messageBody struct {
	Message string `json:"message"`
	StopID  string `json:"stopId"`
}

func (s *Server) showRun(ctx context.Context, r request[noBody]) (*runReply, error) {
	run, err := s.engine.Store.Read.Run.Get(ctx, r.id)
	if ent.IsNotFound(err) || (err == nil && !access.From(ctx).Reaches(run.Factory)) {
		err = fault.Missing("run", r.id)
	}
	return replyWithRun(ctx, run, err)
}

func (s *Server) retry(ctx context.Context, r request[retryBody]) (*runReply, error) {
	run, err := s.engine.Recovery.Retry(ctx, r.id, r.body.StopID)
	return replyWithRun(ctx, run, err)
}

func (s *Server) clarify(ctx context.Context, r request[messageBody]) (*runReply, error) {
	run, err := s.engine.Recovery.Clarify(ctx, r.id, r.body.Message, r.body.StopID)
	return replyWithRun(ctx, run, err)
}

func (s *Server) revoke(ctx context.Context, r request[noBody]) (*runReply, error) {
	run, err := s.engine.Recovery.Revoke(ctx, r.id)
	return replyWithRun(ctx, run, err)
}
