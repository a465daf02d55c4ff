package server

import (
	"cmp"
	"context"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/runlog"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/draft"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/recovery"
)

type leaseReply struct {
	Run        runView             `json:"run"`
	Credential *string             `json:"credential"`
	Messages   []domain.RunMessage `json:"messages"`
}

func (s *Server) replyWithLease(ctx context.Context, lease runs.Lease, err error) (*leaseReply, error) {
	reply, err := s.replyWithRun(ctx, lease.Run, err)
	if err != nil {
		return nil, err
	}
	return &leaseReply{Run: reply.Run, Credential: orNull(lease.Credential), Messages: lease.Messages()}, nil
}

func (s *Server) startRun(ctx context.Context, r request[gate.StartRequest]) (*leaseReply, error) {
	ctx, err := s.admitWork(ctx)
	if err != nil {
		return nil, err
	}
	lease, err := s.engine.Gate.Start(ctx, r.body, r.idempotencyKey)
	return s.replyWithLease(ctx, lease, err)
}

func (s *Server) attach(ctx context.Context, r request[runs.AttachRequest]) (*leaseReply, error) {
	ctx, stop := s.engine.Tokens.Watch(ctx)
	defer stop()
	r.body.RunID = r.id
	lease, err := s.engine.Runs.Attach(ctx, r.body)
	return s.replyWithLease(ctx, lease, err)
}

type attemptReply struct {
	AttemptID   string         `json:"attemptId"`
	Verdict     domain.Verdict `json:"verdict"`
	Permit      *permitView    `json:"permit,omitempty"`
	StopContext *stopView      `json:"stopContext,omitempty"`
	Reason      string         `json:"reason,omitempty"`
	EndTurn     bool           `json:"endTurn,omitempty"`
	Tell        string         `json:"tell,omitempty"`
	permitLife
}

func (s *Server) attempt(ctx context.Context, r request[gate.Attempt]) (*attemptReply, error) {
	ctx, err := s.admitWork(ctx)
	if err != nil {
		return nil, err
	}
	arrived := s.engine.Store.Now()
	attempt, err := s.engine.Gate.Submit(ctx, r.body, r.idempotencyKey)
	if err != nil {
		return nil, err
	}
	return viewAttempt(attempt, arrived), nil
}

func viewAttempt(attempt gate.Answer, arrived time.Time) *attemptReply {
	return &attemptReply{
		AttemptID: attempt.ID, Verdict: attempt.Verdict, Permit: viewPermit(attempt.Permit),
		StopContext: viewStop(recovery.Explain(attempt.Stop)), Reason: cmp.Or(attempt.Question(), attempt.Reason), EndTurn: attempt.EndsTurn(),
		Tell: attempt.Tell(), permitLife: lifeOf(attempt.Permit, arrived),
	}
}

type stepReply struct {
	*attemptReply
	Outcome  domain.AttemptOutcome `json:"outcome"`
	Message  string                `json:"message,omitempty"`
	Proposal *domain.Proposal      `json:"proposal,omitempty"`
	Effect   policy.Effect         `json:"effect,omitempty"`
	Origins  []string              `json:"origins,omitempty"`
	Secrets  []string              `json:"secrets,omitempty"`
}

func (s *Server) step(ctx context.Context, r request[gate.StepRequest]) (*stepReply, error) {
	ctx, err := s.admitWork(ctx)
	if err != nil {
		return nil, err
	}
	arrived := s.engine.Store.Now()
	step, err := s.engine.Gate.Step(ctx, r.body, r.idempotencyKey)
	if err != nil {
		return nil, err
	}
	return &stepReply{
		attemptReply: viewAttempt(step.Answer, arrived), Outcome: step.Outcome, Message: step.Message,
		Proposal: step.Whole, Effect: step.Effect, Origins: step.Origins, Secrets: step.Secrets,
	}, nil
}

func (s *Server) claimPermit(ctx context.Context, r request[gate.Action]) (permitReply, error) {
	arrived := s.engine.Store.Now()
	permit, err := s.engine.Gate.Claim(ctx, r.id, r.body, r.idempotencyKey)
	return permitReply{Permit: viewPermit(permit), permitLife: lifeOf(permit, arrived)}, err
}

func (s *Server) receipt(ctx context.Context, r request[gate.Receipt]) (permitReply, error) {
	return replyWithPermit(s.engine.Gate.Receive(ctx, r.id, r.body))
}

func (s *Server) receiptByKey(ctx context.Context, r request[gate.Receipt]) (permitReply, error) {
	return replyWithPermit(s.engine.Gate.ReceiveByKey(ctx, r.idempotencyKey, r.body))
}

type completeBody struct {
	work.Result
	Usage *usageBody `json:"usage"`
}

func (s *Server) complete(ctx context.Context, r request[completeBody]) (*runReply, error) {
	result := r.body.Result
	result.RunID, result.Usage = r.id, r.body.Usage.input()
	run, err := s.engine.Work.Complete(ctx, result)
	return s.replyWithRun(ctx, run, err)
}

type failBody struct {
	Code    string        `json:"code"`
	Message string        `json:"message"`
	Usage   *usageBody    `json:"usage"`
	Log     *runlog.Batch `json:"log"`
}

func (s *Server) appendLog(ctx context.Context, r request[runlog.Batch]) (*runReply, error) {
	run, err := s.engine.Work.AppendLog(ctx, work.LogRequest{RunID: r.id, Log: r.body})
	return s.replyWithRun(ctx, run, err)
}

func (s *Server) fail(ctx context.Context, r request[failBody]) (*runReply, error) {
	run, err := s.engine.Work.Fail(ctx, work.FailureReport{RunID: r.id, Code: r.body.Code, Message: r.body.Message, Usage: r.body.Usage.input(), Log: r.body.Log})
	return s.replyWithRun(ctx, run, err)
}

type draftReply struct {
	Definition string `json:"definition"`
}

func draftPolicy(_ context.Context, r request[draft.Request]) (draftReply, error) {
	definition, err := r.body.Write()
	return draftReply{Definition: definition}, err
}
