package demo

import (
	"fmt"
	"io"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/plaintext"
	"github.com/andon/andon/internal/view"
)

const storyWidth = 160

// story tells the events that matter, under the title of the work that they are about.
type story struct {
	out io.Writer
	// piece is the root card that the last heading was for.
	piece client.CardRef
}

func (s *story) tell(event client.Event) {
	switch {
	case event.Decision != nil:
		s.tellDecision(event.Change, *event.Decision)
	case event.StopContext != nil && event.StopContext.Category == client.StopCategoryClarification && event.Run.Card != nil:
		s.about(event.Run.Card.RootCard)
		if event.Change == client.FeedChangeOpened {
			s.linef("worker", "stops to ask: %s", event.StopContext.Message)
		} else if messages := event.Run.Messages; len(messages) > 0 {
			last := messages[len(messages)-1]
			s.linef("person", "%s answers: %s", last.Author, last.Text)
		}
	case event.Card != nil && event.Card.Parent == nil:
		s.tellCard(event.Change, *event.Card)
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
		s.linef(strings.ToLower(string(card.Status)), "at %s/%s", card.Workflow, card.Station)
	default:
	}
}

func (s *story) tellDecision(change client.FeedChange, decision client.Decision) {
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
		decision.Supervisor = roleOf(decision)
		s.linef(strings.ToLower(string(decision.Tier)), "%s", view.Verdict(decision))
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
