package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/plaintext"
)

const storyWidth = 160

// story tells the events that matter, under the title of the work that they are about.
type story struct {
	out io.Writer
	// piece is the root card that the last heading was for.
	piece client.CardRef
	// explain adds the supervisors' reasons, which are news only when they are a model's.
	explain bool
	// told holds the decisions whose end has been told.
	told map[string]bool
}

func (d *demo) newStory() *story {
	return &story{out: d.Story, explain: !d.scripted(), told: map[string]bool{}}
}

func (s *story) tell(event client.FeedEvent) {
	switch {
	case event.Decision != nil:
		s.tellDecision(event.Change, *event.Decision)
	case event.StopContext != nil && event.Run.Card != nil:
		s.tellStop(event.Change, *event.StopContext, *event.Run)
	case event.Card != nil && event.Card.Parent == nil:
		s.tellCard(event.Change, *event.Card)
	}
}

func (s *story) tellStop(change client.FeedChange, stop client.StopContext, run client.Run) {
	switch stop.RecoveryAction {
	case client.RecoveryActionClarify, client.RecoveryActionApprove, client.RecoveryActionReconcile:
		s.about(run.Card.RootCard)
	default:
		return // The ladder's decisions tell the rest.
	}
	switch {
	case change != client.FeedChangeOpened:
		if len(run.Messages) > 0 && run.Status != client.RunStatusRevoked {
			s.tellMessage(run.Messages[len(run.Messages)-1])
		}
	case stop.RecoveryAction == client.RecoveryActionClarify:
		s.linef("worker", "stops to ask: %s", stop.Message)
	case run.HeldProposal != nil:
		s.linef("gate", "holds %s %s. %s", run.HeldProposal.Action, run.HeldProposal.Arguments, stop.Message)
	default:
		for _, dispatch := range run.UnresolvedDispatches {
			s.linef("worker", "gets a permit for %s %s, and sends it, but no answer comes", dispatch.Proposal.Action, dispatch.Proposal.Arguments)
			s.linef("gate", "pauses the run. It may have happened, so nobody can retry it until a person has found out")
		}
	}
}

func (s *story) tellMessage(message client.RunMessage) {
	switch message.Kind {
	case client.RecoveryApprove:
		s.linef("person", "%s approves that exact action, once", message.Author)
	case client.RecoveryDecline:
		s.linef("person", "%s declines: %s", message.Author, message.Text)
	case client.RecoveryReconcile:
		s.linef("person", "%s reconciles it and resumes the run: %s", message.Author, message.Text)
	default:
		s.linef("person", "%s answers: %s", message.Author, message.Text)
	}
}

func (s *story) tellCard(change client.FeedChange, card client.Card) {
	switch change {
	case client.FeedChangeOpened:
		if card.ID != s.piece.ID && card.Title == s.piece.Title {
			// Only the planner gives two items of the demo one title.
			s.piece = card.RootCard
			s.linef("planner", "covers the unmet item with a new one")
		}
		s.about(card.RootCard)
	case client.FeedChangeSettled:
		s.about(card.RootCard)
		var made artifacts
		if json.Unmarshal(card.Artifacts, &made) == nil && made.Payment != "" {
			s.linef("worker", "reports: %s", made.Payment)
		}
		s.linef(strings.ToLower(string(card.Status)), "at %s/%s", card.Workflow, card.Station)
	default:
	}
}

func (s *story) tellDecision(change client.FeedChange, decision client.Decision) {
	if s.told[decision.ID] {
		return
	}
	s.told[decision.ID] = change == client.FeedChangeSettled
	if decision.RootCard != nil {
		s.about(*decision.RootCard)
	}
	situation := strings.TrimPrefix(decision.Situation, `"`+s.piece.Title+`" `) // The heading has the title.
	switch opened := change == client.FeedChangeOpened; {
	case opened && decision.Trigger == client.DecisionTriggerAlert:
		s.linef("scan", "finds that the card %s", situation)
	case opened && decision.Parent == nil:
		s.linef("stuck", "%s", strings.Replace(situation, " is stuck.", ".", 1))
	case change == client.FeedChangeSettled && decision.DecidedBy == client.DeciderPerson:
		s.linef("person", "%s. %s", view.Verdict(decision), decision.Reason)
	case change == client.FeedChangeSettled && decision.Status != client.DecisionStatusCancelled:
		explain := s.explain && decision.Supervisor != "" && decision.DecidedBy != client.DeciderLimit
		decision.Supervisor = roleOf(decision)
		s.linef(strings.ToLower(string(decision.Tier)), "%s", view.Verdict(decision))
		if explain && decision.Reason != "" {
			s.linef("", "why: %s", decision.Reason)
		}
		if explain && decision.Guidance != "" {
			s.linef("", "guidance: %s", decision.Guidance)
		}
	}
}

// roleOf introduces a supervisor to a reader who has not seen the definition.
func roleOf(decision client.Decision) string {
	switch {
	case decision.Tier == client.TierFactory:
		return "the factory's supervisor"
	case decision.Supervisor == specialist:
		return "the specialist for failed checks"
	default:
		return "the workflow's supervisor"
	}
}

func (s *story) about(root client.CardRef) {
	if s.piece.ID != root.ID {
		s.piece = root
		fmt.Fprint(s.out, "\n"+view.Line("%s", root.Title))
	}
}

func (s *story) linef(who, format string, args ...any) {
	fmt.Fprintf(s.out, "  %-9s %s\n", who, plaintext.Clip(fmt.Sprintf(format, args...), storyWidth))
}
