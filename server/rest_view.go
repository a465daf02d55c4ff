package server

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/recovery"
)

// The views have the GraphQL schema's field names and enum values.

type runView struct {
	ID                   string            `json:"id"`
	Status               domain.RunStatus  `json:"status"`
	Task                 string            `json:"task"`
	Policy               *string           `json:"policy"`
	Artifacts            domain.Artifacts  `json:"artifacts"`
	LeaseExpiresAt       *time.Time        `json:"leaseExpiresAt"`
	FailureCode          *string           `json:"failureCode"`
	StopContext          *stopView         `json:"stopContext"`
	HeldProposal         *domain.Proposal  `json:"heldProposal"`
	UnresolvedDispatches []*permitView     `json:"unresolvedDispatches"`
	OpenRecoveries       []domain.Recovery `json:"openRecoveries"`
	Usage                usageView         `json:"usage"`
	CreatedAt            time.Time         `json:"createdAt"`
}

type usageView struct {
	Steps             int     `json:"steps"`
	UnpricedSteps     int     `json:"unpricedSteps"`
	InputTokens       *int64  `json:"inputTokens"`
	CachedInputTokens *int64  `json:"cachedInputTokens"`
	OutputTokens      *int64  `json:"outputTokens"`
	Cost              *string `json:"cost"`
}

// stopView shows as null what a stored stop leaves out.
type stopView struct {
	*recovery.Context
	AttemptID     *string `json:"attemptId"`
	ObservationID *string `json:"observationId"`
}

type runReply struct {
	Run runView `json:"run"`
}

func (s *Server) replyWithRun(ctx context.Context, run *ent.Run, err error) (*runReply, error) {
	if err != nil {
		return nil, err
	}
	unresolved, err := runs.Unresolved(ctx, s.engine.Store.Read, run)
	if err != nil {
		return nil, err
	}
	open, err := recovery.Open(ctx, s.engine.Store.Read, run)
	if err != nil {
		return nil, err
	}
	dispatches, err := s.viewDispatches(ctx, unresolved)
	return &runReply{Run: runView{
		ID: run.ID, Status: run.Status, Task: run.Task, Policy: orNull(run.Policy), Artifacts: run.Artifacts,
		LeaseExpiresAt: run.LeaseExpiresAt, FailureCode: orNull(run.FailureCode), StopContext: viewStop(recovery.ContextOf(run)),
		HeldProposal: run.HeldProposal, UnresolvedDispatches: dispatches, OpenRecoveries: open,
		Usage:     usageView{run.Steps, run.UnpricedSteps, run.InputTokens, run.CachedInputTokens, run.OutputTokens, run.Cost.Decimal()},
		CreatedAt: run.CreatedAt.UTC(),
	}}, err
}

type permitView struct {
	ID           string    `json:"id"`
	ActionDigest string    `json:"actionDigest"`
	ExpiresAt    time.Time `json:"expiresAt"`
	Claimed      bool      `json:"claimed"`
	Outcome      *string   `json:"outcome"`
	Unresolved   bool      `json:"unresolved"`
	// PromptAnswer is left out unless the permit came with a question.
	PromptAnswer domain.PromptAnswer `json:"promptAnswer,omitempty"`
	// Proposal is left out where the caller has just sent it.
	Proposal *domain.Proposal `json:"proposal,omitempty"`
}

type permitReply struct {
	Permit *permitView `json:"permit"`
	permitLife
}

// permitLife spares a client from comparing clocks. It is counted from when the request arrived, so a
// client that counts it from when it sent that request is never late, however slow the answer was.
type permitLife struct {
	StartWithinMs *int64 `json:"startWithinMs,omitempty"`
}

func lifeOf(permit *ent.Permit, arrived time.Time) permitLife {
	if permit == nil {
		return permitLife{}
	}
	return permitLife{StartWithinMs: new(max(0, permit.ExpiresAt.Sub(arrived).Milliseconds()))}
}

func replyWithPermit(permit *ent.Permit, err error) (permitReply, error) {
	return permitReply{Permit: viewPermit(permit)}, err
}

func viewPermit(permit *ent.Permit) *permitView {
	if permit == nil {
		return nil
	}
	return &permitView{
		ID: permit.ID, ActionDigest: permit.ActionDigest, ExpiresAt: permit.ExpiresAt.UTC(), Claimed: permit.ClaimedAt != nil,
		Outcome: orNull(string(permit.Outcome)), Unresolved: permit.Unresolved, PromptAnswer: permit.PromptAnswer,
	}
}

// viewDispatches shows permits with the actions that they are for.
func (s *Server) viewDispatches(ctx context.Context, permits []*ent.Permit) ([]*permitView, error) {
	proposals, err := s.engine.Gate.Proposals(ctx, permits)
	views := make([]*permitView, len(permits))
	for i, permit := range permits {
		views[i] = viewPermit(permit)
		views[i].Proposal = proposals[permit.ID]
	}
	return views, err
}

func viewStop(stop *recovery.Context) *stopView {
	if stop == nil {
		return nil
	}
	return &stopView{Context: stop, AttemptID: orNull(stop.AttemptID), ObservationID: orNull(stop.ObservationID)}
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
