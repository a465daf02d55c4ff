package server

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/recovery"
)

// The views have the GraphQL schema's field names and enum values.

type runView struct {
	ID             string            `json:"id"`
	Status         domain.RunStatus  `json:"status"`
	Task           string            `json:"task"`
	Policy         *string           `json:"policy"`
	Artifacts      domain.Artifacts  `json:"artifacts"`
	LeaseExpiresAt *time.Time        `json:"leaseExpiresAt"`
	FailureCode    *string           `json:"failureCode"`
	StopContext    *stopView         `json:"stopContext"`
	OpenRecoveries []domain.Recovery `json:"openRecoveries"`
	Usage          usageView         `json:"usage"`
	CreatedAt      time.Time         `json:"createdAt"`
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

func replyWithRun(ctx context.Context, run *ent.Run, err error) (*runReply, error) {
	if err != nil {
		return nil, err
	}
	return &runReply{Run: viewRun(ctx, run)}, nil
}

func viewRun(ctx context.Context, run *ent.Run) runView {
	return runView{
		ID: run.ID, Status: run.Status, Task: run.Task, Policy: orNull(run.Policy), Artifacts: run.Artifacts,
		LeaseExpiresAt: run.LeaseExpiresAt, FailureCode: orNull(run.FailureCode),
		StopContext: viewStop(recovery.ContextOf(run)), OpenRecoveries: recovery.Open(access.From(ctx), run),
		Usage:     usageView{run.Steps, run.UnpricedSteps, run.InputTokens, run.CachedInputTokens, run.OutputTokens, run.Cost.Decimal()},
		CreatedAt: run.CreatedAt.UTC(),
	}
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
