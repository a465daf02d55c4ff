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

// consult prepares the executor's question. The attempt commits with no outcome.
func (s *step) consult(ctx context.Context) error {
	rules, tools := s.grants.current(), s.grants.offer(s.tools)
	switch {
	case len(tools) == 0:
		message := "A managed run needs a policy that lists an action which its executor can carry out."
		return s.stop(ctx, recovery.Reason{Code: recovery.CapabilityMissing, Source: domain.SourceRuntime, Message: message})
	case rules.Executor == "":
		return s.stop(ctx, misconfigured("The policy %s names no executor. Add \"executor: AGENT\" to it.", s.run.Policy))
	}
	agent, err := s.Inference.PersonaOf(ctx, s.tx.Client, rules.factory, rules.Executor)
	if err != nil {
		return err
	}
	if !agent.Enabled || agent.FollowsRules() {
		return s.stop(ctx, noExecutor(agent.Name))
	}
	notes, err := factory.NotesAt(ctx, s.tx.Client, s.run.Factory, s.run.Notes)
	if err != nil {
		return err
	}
	brief, err := s.executorBrief(ctx, agent, tools, notes)
	if err != nil {
		return err
	}

	var reply ExecutorReply
	s.hearing = &hearing{
		policyDigest: rules.Digest(),
		Question: inference.Question{
			RunID: s.run.ID, Agent: agent, Prompt: brief.Prompt(), OtherNotes: notes, Secrets: s.secrets,
			Serves: inference.Purpose{AttemptID: s.ID, ObservationID: s.ObservationID},
			Read: func(output string) (err error) {
				if reply, err = brief.Read(output); err == nil && reply.Proposal != nil {
					schemas := append(s.grants.writeOnlySchemas(reply.Proposal), brief.typedPassword(reply.Proposal))
					reply.masked = maskProposal(s.secrets, reply.Proposal, schemas...)
				}
				reply.Message = s.secrets.Text(reply.Message)
				return err
			},
			Wanted: func(ctx context.Context, tx *store.Tx) (bool, error) {
				run, err := runs.Lock(ctx, tx, s.RunID)
				return err == nil && s.boundTo(run), err
			},
		},
		take: func(ctx context.Context, next *step, answer inference.Answer) error {
			return next.takeReply(ctx, answer, brief, reply)
		},
	}
	return nil
}

// offer returns the tools that every grant lists.
func (g grants) offer(tools []Tool) []Tool {
	if g.current().Policy == nil {
		return nil
	}
	first := g[len(g)-1]
	return slices.DeleteFunc(Offer(g.current().Policy, tools), func(tool Tool) bool { return !first.Lists(tool.Name) })
}

func misconfigured(format string, args ...any) recovery.Reason {
	return recovery.Reason{Code: recovery.ProviderMisconfigured, Source: domain.SourceRuntime, Message: fmt.Sprintf(format, args...)}
}

func noExecutor(name string) recovery.Reason {
	return misconfigured("The executor %s is disabled, or has no model but rules, which cannot carry out a task.", name)
}

func (s *step) executorBrief(ctx context.Context, agent inference.Persona, tools []Tool, notes []*ent.Note) (brief ExecutorBrief, err error) {
	in, err := s.situation(ctx)
	if err != nil {
		return brief, err
	}
	if brief.Briefing, err = s.briefing(ctx, agent, in, attemptsForExecutor); err != nil {
		return brief, err
	}
	for _, earlier := range brief.Earlier {
		if proposal := earlier.Proposal; proposal != nil && s.approvalOf(proposal.ActionDigest) != nil &&
			!slices.ContainsFunc(brief.Approved, func(listed domain.Proposal) bool { return listed.ActionDigest == proposal.ActionDigest }) {
			brief.Approved = append(brief.Approved, *proposal)
		}
	}
	brief.Tools, brief.unmasked = tools, s.unmasked
	brief.Work, err = s.work(ctx, notes)
	return brief, err
}

// work tells the executor what a worker of the card's station would be told.
func (s *step) work(ctx context.Context, notes []*ent.Note) ([]prompt.Line, error) {
	run := s.run
	if run.CardID == "" {
		return nil, nil
	}
	card, err := store.Get(ctx, s.tx, run.CardID, s.tx.Card.Get)
	if err != nil {
		return nil, err
	}
	order, err := store.Get(ctx, s.tx, run.OrderID, s.tx.WorkOrder.Get)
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
	if station := s.grants.current().factory.Definition.Station(definition.ParseRoute(run.Station, "")); station != nil {
		if len(station.Produces) > 0 {
			lines = append(lines, prompt.Fact(prompt.Whole, station.Produces, "artifacts to finish with"))
		}
		for _, route := range station.Routes {
			lines = append(lines, prompt.Fact(prompt.Whole, route.String(), "a route that you may finish with"))
		}
	}
	return lines, nil
}

// takeReply puts the executor's outcome on the attempt and answers it, or stops the run for want of one.
func (s *step) takeReply(ctx context.Context, answer inference.Answer, brief ExecutorBrief, reply ExecutorReply) error {
	switch stop := answer.Stop; {
	case s.Outcome != domain.OutcomeNone:
		return s.decide(ctx) // A resent copy of the request was answered first, and is with the guardian.
	case answer.UseRules:
		return s.stop(ctx, noExecutor(s.grants.current().Executor))
	case stop != nil && stop.Code == recovery.ExecutorRefused:
		s.Outcome, s.Message = domain.OutcomeRefusal, stop.Message
		s.noteOutcome()
		return s.stop(ctx, *stop)
	case stop != nil:
		return s.stop(ctx, *stop)
	}
	s.Outcome, s.Message, s.Proposal, s.whole = reply.Outcome, reply.Message, reply.masked, reply.Proposal
	s.noteOutcome()
	if s.Proposal != nil {
		if _, offered := brief.tool(s.Proposal.Action); !offered {
			message := fmt.Sprintf("The action %.80q is not one that the executor was offered.", s.Proposal.Action)
			return s.stop(ctx, recovery.Reason{Code: recovery.UnknownAction, Source: domain.SourceRuntime, Message: message})
		}
	}
	return s.answer(ctx)
}
