package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// attemptsForExecutor is how many of a run's earlier attempts its executor is shown.
const attemptsForExecutor = 50

// askExecutor prepares the executor's question. The attempt commits with no outcome.
func (a *lockedAttempt) askExecutor(ctx context.Context) error {
	rules, tools := a.policies.current(), a.policies.offer(a.tools)
	switch {
	case len(tools) == 0:
		message := "A managed run needs a policy that lists an action which its executor can carry out."
		return a.stop(ctx, recovery.Reason{Code: recovery.CapabilityMissing, Source: domain.SourceRuntime, Message: message})
	case rules.Executor == "":
		return a.stop(ctx, misconfigured("The policy %s names no executor. Add \"executor: AGENT\" to it.", a.run.Policy))
	}
	agent, err := a.Inference.PersonaOf(ctx, a.tx.Client, rules.factory, rules.Executor)
	if err != nil {
		return err
	}
	if !agent.Enabled || agent.FollowsRules() {
		return a.stop(ctx, noExecutor(agent.Name))
	}
	notes, err := factory.NotesAt(ctx, a.tx.Client, a.run.Factory, a.run.Notes)
	if err != nil {
		return err
	}
	brief, err := a.executorBrief(ctx, agent, tools, notes)
	if err != nil {
		return err
	}

	var reply ExecutorReply
	a.question = &question{
		policyDigest: rules.Digest(),
		Question: inference.Question{
			RunID: a.run.ID, Agent: agent, Prompt: brief.Prompt(), OtherNotes: notes, Secrets: a.secrets,
			Serves: inference.Purpose{AttemptID: a.ID, ObservationID: a.ObservationID},
			Read: func(output string) (err error) {
				if reply, err = brief.Read(output); err == nil && reply.Proposal != nil {
					schemas := append(a.policies.writeOnlySchemas(reply.Proposal), brief.typedPassword(reply.Proposal))
					reply.masked = maskProposal(a.secrets, reply.Proposal, schemas...)
				}
				reply.Message = a.secrets.Text(reply.Message)
				return err
			},
			Wanted: func(ctx context.Context, tx *store.Tx) (bool, error) {
				run, err := runs.Lock(ctx, tx, a.RunID)
				return err == nil && a.boundTo(run), err
			},
		},
		carryOn: func(ctx context.Context, next *lockedAttempt, answer inference.Answer) error {
			return next.actOnReply(ctx, answer, brief, reply)
		},
	}
	return nil
}

// offer returns the tools that every policy lists.
func (all policies) offer(tools []Tool) []Tool {
	if all.current().Policy == nil {
		return nil
	}
	first := all[len(all)-1]
	return slices.DeleteFunc(Offer(all.current().Policy, tools), func(tool Tool) bool { return !first.Lists(tool.Name) })
}

func misconfigured(format string, args ...any) recovery.Reason {
	return recovery.Reason{Code: recovery.ProviderMisconfigured, Source: domain.SourceRuntime, Message: fmt.Sprintf(format, args...)}
}

func noExecutor(name string) recovery.Reason {
	return misconfigured("The executor %s is disabled, or has no model but rules, which cannot carry out a task.", name)
}

func (a *lockedAttempt) executorBrief(ctx context.Context, agent inference.Persona, tools []Tool, notes []*ent.Note) (brief ExecutorBrief, err error) {
	in, err := a.situation(ctx)
	if err != nil {
		return brief, err
	}
	if brief.Briefing, err = a.briefing(ctx, agent, in, attemptsForExecutor); err != nil {
		return brief, err
	}
	for _, earlier := range brief.Earlier {
		if proposal := earlier.Proposal; proposal != nil && a.approvalOf(proposal.ActionDigest) != nil &&
			!slices.ContainsFunc(brief.Approved, func(listed domain.Proposal) bool { return listed.ActionDigest == proposal.ActionDigest }) {
			brief.Approved = append(brief.Approved, *proposal)
		}
	}
	brief.Tools, brief.unmasked = tools, a.unmasked
	brief.Work, err = a.work(ctx, notes)
	return brief, err
}

// work tells the executor what a worker of the card's station would be told.
func (a *lockedAttempt) work(ctx context.Context, notes []*ent.Note) ([]prompt.Line, error) {
	run := a.run
	if run.CardID == "" {
		return nil, nil
	}
	card, err := store.Get(ctx, a.tx, run.CardID, a.tx.Card.Get)
	if err != nil {
		return nil, err
	}
	order, err := store.Get(ctx, a.tx, run.OrderID, a.tx.WorkOrder.Get)
	if err != nil {
		return nil, err
	}
	lines := append(inference.NotesOf(notes).StationLines(), prompt.Fact(prompt.Detail, order.Goal, "the goal that the task serves"))
	if run.Guidance != "" {
		lines = append(lines, prompt.Fact(prompt.Gist, run.Guidance, "guidance"))
	}
	if run.LastFailure != nil {
		lines = append(lines, prompt.Fact(prompt.Detail, run.LastFailure, "how the last try failed"))
	}
	for _, artifacts := range []domain.Artifacts{card.Artifacts, run.Artifacts} {
		if len(artifacts) > 0 {
			lines = append(lines, prompt.Fact(prompt.Detail, artifacts, "artifacts so far"))
		}
	}
	if station := a.policies.current().factory.Definition.Station(definition.ParseRoute(run.Station, "")); station != nil {
		if len(station.Produces) > 0 {
			lines = append(lines, prompt.Fact(prompt.Whole, station.Produces, "artifacts to finish with"))
		}
		for _, route := range station.Routes {
			lines = append(lines, prompt.Fact(prompt.Whole, route.String(), "a route that you may finish with"))
		}
	}
	return lines, nil
}

// actOnReply puts the executor's outcome on the attempt and answers it, or stops the run for want of one.
func (a *lockedAttempt) actOnReply(ctx context.Context, answer inference.Answer, brief ExecutorBrief, reply ExecutorReply) error {
	switch stop := answer.Stop; {
	case a.Outcome != domain.OutcomeNone:
		return a.decide(ctx) // A resent copy of the request was answered first, and is with the guardian.
	case answer.UseRules:
		return a.stop(ctx, noExecutor(a.policies.current().Executor))
	case stop != nil && stop.Code == recovery.ExecutorRefused:
		a.Outcome, a.Message = domain.OutcomeRefusal, stop.Message
		a.noteOutcome()
		return a.stop(ctx, *stop)
	case stop != nil:
		return a.stop(ctx, *stop)
	}
	a.Outcome, a.Message, a.Proposal, a.whole = reply.Outcome, reply.Message, reply.masked, reply.Proposal
	a.noteOutcome()
	if a.Proposal != nil {
		if _, offered := brief.tool(a.Proposal.Action); !offered {
			message := fmt.Sprintf("The action %.80q is not one that the executor was offered.", a.Proposal.Action)
			return a.stop(ctx, recovery.Reason{Code: recovery.UnknownAction, Source: domain.SourceRuntime, Message: message})
		}
	}
	return a.answer(ctx)
}
