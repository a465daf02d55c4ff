package simulate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	entalert "github.com/andon/andon/ent/alert"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

// conclude reads how things stand, and holds that against the expectations.
func (s *simulation) conclude(ctx context.Context, ending Ending, whyCutShort string) (*Result, error) {
	last := s.steps[len(s.steps)-1] // An order always starts an item.
	r := &Result{Factory: s.factory.Name, Workflows: s.factory.Workflows, Ending: ending, Elapsed: last.Elapsed, ElapsedSeconds: last.ElapsedSeconds, Path: s.steps}
	if err := errors.Join(s.readWork(ctx, r), s.readLadder(ctx, r)); err != nil {
		return nil, err
	}
	switch state := "the order is " + strings.ToLower(string(r.Order)); {
	case ending == CutShort:
		r.Summary = "The simulation was cut short. " + whyCutShort
	case ending == TimeUp:
		r.Summary = fmt.Sprintf("When its time of %s is up, %s.", document.FormatDuration(s.until), state)
	case r.Order.Live():
		r.Summary = fmt.Sprintf("After %s %s, and nothing more happens unless a person acts.", r.Elapsed, state)
	default:
		r.Summary = fmt.Sprintf("After %s %s.", r.Elapsed, state)
	}

	for _, c := range s.scriptLines {
		if s.used[c] == 0 {
			s.notes = append(s.notes, "The scenario's "+c.path+" was never used.")
		}
	}
	r.Notes, r.Expectations = s.notes, []Expectation{}
	for _, check := range s.checks {
		r.Expectations = append(r.Expectations, check(r)...)
	}
	r.Passed = ending != CutShort && !slices.ContainsFunc(r.Expectations, func(e Expectation) bool { return !e.Met })
	return r, nil
}

func (s *simulation) readWork(ctx context.Context, r *Result) error {
	db := s.engine.Store.Read
	order, err := db.WorkOrder.Get(ctx, s.orderID)
	if err != nil {
		return err
	}
	items, itemsErr := db.Item.Query().Where(entitem.OrderID(order.ID)).Order(ent.Asc(entitem.FieldID)).All(ctx)
	cards, cardsErr := db.Card.Query().Where(entcard.OrderID(order.ID)).Order(ent.Asc(entcard.FieldID)).All(ctx)
	r.Order = order.Status
	r.Items = mapped(items, func(item *ent.Item) Item { return Item{Key: item.Key, Status: item.Status} })
	r.Cards = mapped(cards, func(row *ent.Card) Card {
		known := s.cards[row.ID]
		card := Card{Number: known.number, Item: known.item, Station: known.station, Status: row.Status}
		if parent := s.cards[row.ParentID]; parent != nil {
			card.Parent = new(parent.number)
		}
		return card
	})
	return errors.Join(itemsErr, cardsErr)
}

func (s *simulation) readLadder(ctx context.Context, r *Result) error {
	db := s.engine.Store.Read
	decisions, decisionsErr := db.Decision.Query().Where(entdecision.OrderID(s.orderID)).Order(ent.Asc(entdecision.FieldID)).All(ctx)
	alerts, alertsErr := db.Alert.Query().Where(entalert.Factory(s.factory.Name)).Order(ent.Asc(entalert.FieldID)).All(ctx)
	inbox, inboxErr := s.inbox(ctx)
	r.Decisions, r.Alerts = mapped(decisions, describeDecision), mapped(alerts, describeAlert)
	r.Inbox = mapped(inbox, func(entry *ent.InboxEntry) InboxEntry { return InboxEntry{Kind: entry.Kind, Summary: entry.Summary} })
	return errors.Join(decisionsErr, alertsErr, inboxErr)
}

// describeDecision writes "RUNG [agent] DECIDER ACTION [destination] [ESCALATION]". One that was
// not decided has its status in place of the decider and the action.
func describeDecision(d *ent.Decision) string {
	verdict := string(d.Status)
	if d.Status == domain.DecisionDecided {
		verdict = fmt.Sprintf("%s %s %s", d.DecidedBy, d.Action, d.Destination)
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", d.Tier, d.Supervisor, verdict, d.Escalation)), " ")
}

func describeAlert(alert *ent.Alert) string {
	if alert.ResolvedAt != nil {
		return string(alert.Kind) + " RESOLVED"
	}
	return string(alert.Kind) + " OPEN"
}

// mapped never returns nil, which JSON would write as null.
func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}
