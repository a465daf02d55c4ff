package simulate

import (
	"context"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	entalert "github.com/andon/andon/ent/alert"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

func (s *simulation) tellOfLadder(tx *store.Tx, fact store.Fact) {
	switch fact.Type {
	case "decision.opened":
		s.tellRaised(tx, rowOf[*ent.Decision](tx, textOf(fact, "decisionId")))
	case "decision.settled":
		s.tellClosed(rowOf[*ent.Decision](tx, textOf(fact, "decisionId")))
	case "model.replied":
		s.tellOfCall(rowOf[*ent.ModelCall](tx, textOf(fact, "callId")))
	case "alert.opened":
		alert := rowOf[*ent.Alert](tx, textOf(fact, "alertId"))
		s.tellf(alert.CardID, Step{Kind: Alerted}, "The scan raises %s: %s", alert.Kind, alert.Message)
	case "replan.started":
		if textOf(fact, "decisionId") == "" { // Otherwise its decision has told of it.
			s.tellf("", Step{Kind: Replanned, Tier: domain.TierPerson}, "A person asks for a replan.")
		}
	case "replan.ended":
		s.tellPlanned(tx, rowOf[*ent.Replan](tx, textOf(fact, "replanId")))
	case "items.accepted", "items.rejected":
		s.tellf("", Step{Kind: Replanned}, "The new items are %s.", strings.TrimPrefix(fact.Type, "items."))
	case "order.paused", "order.resumed", "order.completed", "order.cancelled":
		s.tellf("", Step{Kind: OrderChanged}, "The order is %s.", strings.TrimPrefix(fact.Type, "order."))
	}
}

func (s *simulation) tellRaised(tx *store.Tx, d *ent.Decision) {
	if d.Factory != s.factory.Name {
		return
	}
	s.cardOfDecision[d.ID] = d.CardID
	// A wait or a call fails with no run, so that nothing has told of it yet.
	if d.Trigger == domain.TriggerFailure && !slices.Contains([]StepKind{Failed, Refused}, s.cards[d.CardID].lastStep) {
		s.tellf(d.CardID, Step{Kind: Stuck}, "The card is stuck with %s", sentence(rowOf[*ent.Card](tx, d.CardID).Cause.Failure.String()))
	}
	if d.Tier == domain.TierPerson {
		s.tellf(d.CardID, Step{Kind: PersonAsked, Tier: d.Tier}, "A person is asked, and may choose %s.", strings.Join(described(d.Offered), ", "))
	}
}

func (s *simulation) tellClosed(d *ent.Decision) {
	if d.Factory != s.factory.Name {
		return
	}
	step := Step{Kind: Decided, Tier: d.Tier, Agent: d.Supervisor, Action: d.Action, Destination: d.Destination}
	rung := "At the " + strings.ToLower(string(d.Tier)) + " rung"
	option := domain.Option{Action: d.Action, Destination: d.Destination}
	switch {
	case d.Status == domain.DecisionCancelled:
		step.Kind = Withdrawn
		s.tellf(d.CardID, step, "%s, the decision is withdrawn. %s", rung, d.Reason)
	case d.Status == domain.DecisionFailed:
		s.tellf(d.CardID, step, "%s, %s fails to decide: %s", rung, d.Supervisor, sentence(d.Reason))
	case d.DecidedBy == domain.ByPerson:
		s.tellf(d.CardID, step, "A person chooses %s. %s", option, d.Reason)
	case d.Escalation == domain.EscalationRaised:
		s.tellf(d.CardID, step, "%s, an alert carries the decision up.", rung)
	case d.DecidedBy == domain.ByLimit || d.DecidedBy == domain.BySystem:
		s.tellf(d.CardID, step, "%s, nobody is asked, and it passes up. %s", rung, d.Reason)
	case d.Escalation == domain.EscalationNotOffered || d.Escalation == domain.EscalationHandoffRefused:
		s.tellf(d.CardID, step, "%s, %s is not obeyed, and it passes up. %s", rung, d.Supervisor, d.Reason)
	case d.DecidedBy == domain.ByRules:
		s.tellf(d.CardID, step, "%s, %s chooses %s, by rules.", rung, d.Supervisor, option)
	default:
		s.tellf(d.CardID, step, "%s, %s chooses %s, as scripted. %s", rung, d.Supervisor, option, d.Reason)
	}
}

func (s *simulation) tellOfCall(call *ent.ModelCall) {
	what := map[domain.CallResult]string{
		domain.CallFailed: "gives no answer", domain.CallRefusal: "refuses", domain.CallInvalidOutput: "gives an invalid reply",
	}[call.Result]
	if what != "" {
		s.tellf(s.cardOfDecision[call.DecisionID], Step{Kind: Unusable, Tier: call.Tier, Agent: s.asked}, "The model of %s %s: %s", s.asked, what, sentence(call.Detail))
	}
}

func (s *simulation) tellPlanned(tx *store.Tx, replan *ent.Replan) {
	step := Step{Kind: Replanned, Agent: s.factory.Planner.Agent}
	if replan.Reason != "" {
		s.tellf("", step, "The replan adds nothing. %s", sentence(replan.Reason))
	}
	for _, item := range store.Loaded[*ent.Item](tx) {
		if item.ReplanID != replan.ID {
			continue
		}
		var covered []string
		for _, id := range item.Covers {
			covered = append(covered, rowOf[*ent.Item](tx, id).Key)
		}
		step.Item, step.Destination = item.Key, item.Intake
		s.tellf("", step, "%s proposes this item at %s, to cover %s.", step.Agent, item.Intake, strings.Join(covered, " and "))
	}
}

// noticeReminders tells of the scan's reminders, which the engine records no fact for.
func (s *simulation) noticeReminders(ctx context.Context) error {
	reminders, err := s.engine.Store.Read.Alert.Query().Where(entalert.Factory(s.factory.Name), entalert.KindEQ(domain.AlertPersonOverdue)).
		Order(ent.Asc(entalert.FieldID)).Offset(s.reminders).All(ctx)
	for _, alert := range reminders {
		s.tellf(alert.CardID, Step{Kind: Alerted}, "The scan raises %s: This has waited more than %s for a person.",
			alert.Kind, document.FormatDuration(s.factory.Scan.RemindAfter))
	}
	s.reminders += len(reminders)
	return err
}
