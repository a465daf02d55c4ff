package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/recovery"
)

// StepRequest asks for a managed run's next action.
type StepRequest struct {
	Observation *runs.Observation `json:"observation"`
	// Tools are what the caller can carry out. See [Offer].
	Tools []Tool `json:"tools"`
	// Blocked is an address outside the origins that the page tried to go to. It stops the run.
	Blocked string `json:"blocked"`
	// Claim asks for the permit to be claimed in the commit that issues it.
	Claim bool `json:"claim"`
	// Secrets are masked in the observation, and put in place of their masks in the model's action. They are not stored.
	Secrets []string `json:"secrets,omitempty"`
}

// StepAnswer is a managed attempt with its verdict.
type StepAnswer struct {
	Answer
	// Origins are the only ones that the run's browser may reach from now on.
	Origins []string
	// Whole is the proposal with its Secrets, for the executor alone. It is the stored one if those are no longer known.
	Whole   *domain.Proposal
	Secrets []string
}

// Step has the executor's model come up with an attempt in the caller's run, and answers that
// as [Service.Submit] does. The attempt is on the record, bound to its observation, before the model is asked.
func (s *Service) Step(ctx context.Context, request StepRequest, idempotencyKey string) (StepAnswer, error) {
	named := map[string]bool{}
	for _, tool := range request.Tools {
		if !document.IsLabel(tool.Name) || named[tool.Name] {
			return StepAnswer{}, fault.New(fault.InvalidInput, "each tool needs a printable name of its own, and %.80q is not one", tool.Name)
		}
		named[tool.Name] = true
	}
	key := access.NewIdempotencyKey(ctx, "step", idempotencyKey, request)
	secrets, err := s.maskerOf(request.Secrets)
	if err != nil {
		return StepAnswer{}, err
	}
	seen := request.Observation.Masked(secrets)
	asked := options{claim: request.Claim, tools: request.Tools, unmasked: unmasked{secrets: secrets, seen: request.Observation}}
	taken, err := s.submit(ctx, key, asked, func(ctx context.Context, opening *lockedAttempt) error {
		return opening.manage(ctx, request, seen)
	})
	if err != nil {
		return StepAnswer{}, err
	}
	answer := StepAnswer{Answer: taken.Answer, Origins: taken.policies.origins(), Whole: cmp.Or(taken.whole, taken.Proposal)}
	if taken.Proposal != nil {
		answer.Secrets = secrets.Behind(string(taken.Proposal.Arguments))
	}
	return answer, nil
}

// manage opens a managed attempt, and has the executor asked unless the run must stop first.
func (a *lockedAttempt) manage(ctx context.Context, request StepRequest, masked *runs.Observation) error {
	if current := a.policies.current().factory; current.Paused && a.run.Status == domain.RunRunning {
		// No proposal could be permitted, so none is paid for.
		return fault.New(fault.Conflict, "%s is paused; take the step once it has been resumed", current.Name)
	} else if capped := current.CapHold; capped != nil && a.run.Status == domain.RunRunning && runs.StandsAlone(a.run) {
		return fault.New(fault.Conflict, "%s has reached its cap of %s; take the step once that hold has ended", current.Name, capped.Limit)
	}
	if err := a.open(ctx, ent.Attempt{Outcome: domain.OutcomeNone}, masked); err != nil {
		return err
	}
	if address := a.policies.strayed(request); address != "" {
		message := fmt.Sprintf("The page led to %.200q, which is outside the policy's origins.", a.secrets.Text(address))
		return a.stop(ctx, recovery.Reason{Code: recovery.PolicyDenied, Source: domain.SourcePolicy, Message: message})
	}
	if counted, err := a.countStep(ctx); !counted {
		return err
	}
	return a.askExecutor(ctx)
}

// strayed returns an address outside the origins that the page has gone to or tried to, or "".
func (all policies) strayed(request StepRequest) string {
	if seen := request.Observation; seen != nil && seen.URL != "" {
		outside := func(version policyVersion) bool {
			return version.Policy != nil && len(version.Origins) > 0 && !version.Reaches(seen.URL)
		}
		if request.Blocked == "" && slices.ContainsFunc(all, outside) {
			return seen.URL
		}
	}
	return request.Blocked
}

// origins returns those that every policy lists.
func (all policies) origins() []string {
	if slices.ContainsFunc(all, func(version policyVersion) bool { return version.Policy == nil }) {
		return nil
	}
	first := all[len(all)-1]
	return slices.DeleteFunc(slices.Clone(all.current().Origins), func(origin string) bool { return !first.Reaches(origin) })
}
