package server

import (
	"context"

	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/recovery"
)

type noBody struct{}

type retryBody struct {
	StopID string `json:"stopId"`
}

type approveBody struct {
	ActionDigest string `json:"actionDigest"`
	StopID       string `json:"stopId"`
}

type messageBody struct {
	Message string `json:"message"`
	StopID  string `json:"stopId"`
}

func (s *Server) showRun(ctx context.Context, r request[noBody]) (*runReply, error) {
	run, err := s.engine.Store.Read.Run.Get(ctx, r.id)
	return s.replyWithRun(ctx, run, access.Visible(ctx, "run", r.id, run, err))
}

func (s *Server) retry(ctx context.Context, r request[retryBody]) (*runReply, error) {
	run, err := s.engine.Recovery.Retry(ctx, r.id, r.body.StopID)
	return s.replyWithRun(ctx, run, err)
}

func (s *Server) clarify(ctx context.Context, r request[messageBody]) (*runReply, error) {
	run, err := s.engine.Recovery.Clarify(ctx, r.id, r.body.Message, r.body.StopID)
	return s.replyWithRun(ctx, run, err)
}

func (s *Server) approve(ctx context.Context, r request[approveBody]) (*runReply, error) {
	run, err := s.engine.Recovery.Approve(ctx, r.id, r.body.ActionDigest, r.body.StopID)
	return s.replyWithRun(ctx, run, err)
}

func (s *Server) decline(ctx context.Context, r request[messageBody]) (*runReply, error) {
	run, err := s.engine.Recovery.Decline(ctx, r.id, r.body.Message, r.body.StopID)
	return s.replyWithRun(ctx, run, err)
}

func (s *Server) reconcile(ctx context.Context, r request[recovery.Reconciliation]) (*runReply, error) {
	r.body.RunID = r.id
	run, err := s.engine.Recovery.Reconcile(ctx, r.body)
	return s.replyWithRun(ctx, run, err)
}

func (s *Server) revoke(ctx context.Context, r request[noBody]) (*runReply, error) {
	run, err := s.engine.Recovery.Revoke(ctx, r.id)
	return s.replyWithRun(ctx, run, err)
}
