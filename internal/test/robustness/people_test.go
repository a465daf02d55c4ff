package robustness

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/inboxentry"
	entitem "github.com/andon/andon/ent/item"
	entpermit "github.com/andon/andon/ent/permit"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/recovery"
	"github.com/andon/andon/supervisor"
)

// ordersAtOnce keeps a seed's operations from being spread too thin to get anywhere.
const ordersAtOnce = 2

func (w *world) liveOrders() []*ent.WorkOrder {
	return all(w, w.db.WorkOrder.Query().Where(workorder.EndedAtIsNil()))
}

func (w *world) liveCards() []*ent.Card {
	return all(w, w.db.Card.Query().Where(entcard.StatusNotIn(domain.CardDone, domain.CardDropped)))
}

func (w *world) inbox() []*ent.InboxEntry {
	return all(w, w.db.InboxEntry.Query().Where(inboxentry.SettledAtIsNil()))
}

func (w *world) newBudget() *budget.Input {
	if w.chance(0.55) {
		return nil
	}
	return new(pick(w.dice, []budget.Input{
		{Runs: new(2 + w.IntN(10))}, {Steps: new(1 + w.IntN(6))}, {Tokens: new(int64(400))}, {Cost: new("1.5")}, {Time: new("30m")},
	}...))
}

func (w *world) order() bool {
	if len(w.liveOrders()) >= ordersAtOnce && w.chance(0.9) {
		return false
	}
	request := work.OrderRequest{Factory: factoryName, Goal: "Goal", Budget: w.newBudget()}
	var earlier []string
	for i := range 1 + w.IntN(4) {
		item := work.ItemSpec{Key: fmt.Sprint("item", i), Title: "Item", Intake: intakeOf(w.IntN(len(w.plan.kinds))), DependsOn: some(w.dice, 0.2, earlier...)}
		request.Items, earlier = append(request.Items, item), append(earlier, item.Key)
	}
	var id string
	orderer := w.somebody()
	require.NoError(w.t, w.insist("order", func(key string) (err error) {
		request.IdempotencyKey = key
		id, err = w.Work.Create(orderer, request)
		return err
	}))
	w.ordered[id] = true
	return true
}

// deed is one thing that a person can do.
type deed struct {
	name string
	do   func() error
}

func (w *world) doOneOf(deeds ...deed) {
	chosen := pick(w.dice, deeds...)
	_ = w.try(chosen.name, chosen.do)
}

func errorOf[T any](_ T, err error) error { return err }

func (w *world) resumeFactory() {
	w.doOneOf(deed{"resume the factory", func() error { return w.Factories.SetPaused(w.owner, factoryName, false) }})
	w.doOneOf(deed{"resume everything", func() error { return w.Factories.ResumeAll(w.owner) }})
}

// attendToInbox answers something in the inbox, or ends a pause.
func (w *world) attendToInbox() bool {
	if len(all(w, w.db.Factory.Query().Where(entfactory.Paused(true)))) > 0 {
		w.resumeFactory()
		return true
	}
	if paused := all(w, w.db.WorkOrder.Query().Where(workorder.StatusEQ(domain.OrderPaused))); w.chance(0.5) && len(paused) > 0 {
		w.doOneOf(deed{"resume an order", func() error { return w.Work.Resume(w.owner, paused[0].ID) }})
		return true
	}
	return withOne(w.dice, w.inbox(), func(entry *ent.InboxEntry) {
		switch entry.Kind {
		case domain.InboxDecision, domain.InboxStaleDecision:
			w.decide(entry)
		case domain.InboxPausedRun:
			w.recover(all(w, w.db.Run.Query().Where(entrun.ID(entry.RunID)))[0])
		case domain.InboxSupersededCard:
			w.doOneOf(deed{"restart", func() error { return w.Work.Restart(w.owner, []string{entry.CardID}) }})
		case domain.InboxProposedItems:
			item := pick(w.dice, all(w, w.db.Item.Query().Where(entitem.OrderID(entry.OrderID), entitem.StatusEQ(domain.ItemProposed)))...)
			accept := deed{"accept", func() error { return w.Supervisor.Accept(w.owner, entry.OrderID, []string{item.ID}) }}
			w.doOneOf(accept, accept, deed{"reject", func() error { return w.Supervisor.Reject(w.owner, entry.OrderID, []string{item.ID}) }})
		case domain.InboxDispatch:
			w.reconcile(all(w, w.db.Permit.Query().Where(entpermit.ID(entry.SubjectID)))[0])
		case domain.InboxHeldQueue:
			w.doOneOf(deed{"resume a queue", func() error { return w.Work.ResumeQueue(w.owner, factoryName, w.holds().Open(entry.SubjectID).Queue) }})
		case domain.InboxWorkOrder:
			w.doOneOf(
				deed{"replan", func() error { return w.Supervisor.Replan(w.owner, entry.OrderID) }},
				deed{"cancel", func() error { return w.Work.Cancel(w.owner, entry.OrderID) }})
		}
	})
}

func (w *world) decide(entry *ent.InboxEntry) {
	if entry.Kind == domain.InboxStaleDecision && w.chance(0.5) {
		w.doOneOf(deed{"refresh", func() error { return errorOf(w.Supervisor.Refresh(w.owner, entry.DecisionID)) }})
		return
	}
	offered, err := w.Supervisor.OptionsNow(w.owner, entry.DecisionID)
	require.NoError(w.t, err)
	require.NotEmpty(w.t, offered[entry.DecisionID], "a person has no way to settle %s", entry.Summary)
	// A retry is asked for whether or not it is on offer.
	chosen := pick(w.dice, append(offered[entry.DecisionID], domain.Option{Action: domain.ActionRetry})...)
	w.doOneOf(deed{"decide " + chosen.String(), func() error {
		return w.Supervisor.Resolve(w.owner, entry.DecisionID, supervisor.Choice{Option: chosen})
	}})
}

// recover mostly does what the stop calls for.
func (w *world) recover(run *ent.Run) {
	if unresolved := all(w, w.db.Permit.Query().Where(entpermit.RunID(run.ID), entpermit.Unresolved(true))); len(unresolved) > 0 && w.chance(0.7) {
		w.reconcile(unresolved[0])
		return
	}
	var digest string
	if run.HeldProposal != nil {
		digest = run.HeldProposal.ActionDigest
	}
	retry := deed{"retry", func() error { return errorOf(w.Recovery.Retry(w.owner, run.ID, "")) }}
	clarify := deed{"clarify", func() error { return errorOf(w.Recovery.Clarify(w.owner, run.ID, "Thus.", "")) }}
	approve := deed{"approve", func() error { return w.approve(run, digest) }}
	allow := deed{"allow like calls", func() error { return w.allowLike(run) }}
	decline := deed{"decline", func() error { return errorOf(w.Recovery.Decline(w.owner, run.ID, "No.", "")) }}
	revoke := deed{"revoke", func() error { return errorOf(w.Recovery.Revoke(w.owner, run.ID)) }}
	switch action := recovery.ContextOf(run).RecoveryAction; {
	case w.chance(0.2):
		w.doOneOf(retry, clarify, approve, decline, revoke)
	case action == recovery.Approve:
		w.doOneOf(approve, approve, allow, allow, decline)
	case action == recovery.Clarify:
		w.doOneOf(clarify)
	case action == recovery.NewTask:
		w.doOneOf(revoke)
	default:
		w.doOneOf(retry)
	}
}

func (w *world) reconcile(permit *ent.Permit) {
	if permit.Service != "" && !permit.ServiceSays.Definite() {
		w.confirmAsBank(permit)
		return
	}
	statement := recovery.Reconciliation{RunID: permit.RunID, PermitID: permit.ID, Happened: new(w.truthOf(permit.ID) == domain.ReceiptSucceeded), Note: "I looked."}
	w.doOneOf(deed{"reconcile", func() error { return errorOf(w.Recovery.Reconcile(w.owner, statement)) }})
}

// meddle does something that nobody asked for.
func (w *world) meddle() bool {
	return withOne(w.dice, w.liveCards(), func(card *ent.Card) {
		cards, title, limit := []string{card.ID}, fmt.Sprint("Item ", w.IntN(100)), w.newBudget()
		signal := deed{"signal", func() error { return w.Work.Signal(w.owner, work.SignalRequest{CardID: card.ID, Signal: "go"}) }}
		replan := deed{"replan", func() error { return w.Supervisor.Replan(w.owner, card.OrderID) }}
		restart := deed{"restart", func() error { return w.Work.Restart(w.owner, cards) }}
		escalate := deed{"escalate", func() error { return errorOf(w.Supervisor.Escalate(w.owner, card.ID, "Look.")) }}
		w.doOneOf(
			signal, signal, signal, replan, replan, restart, restart, escalate, escalate,
			deed{"edit a card", func() error { return w.Work.Edit(w.owner, work.CardEdit{CardID: card.ID, Title: &title}) }},
			pick(w.dice, deed{"drop", func() error { return w.Work.Drop(w.owner, cards) }}, deed{"delete", func() error { return w.Work.Delete(w.owner, cards) }}),
			deed{"set a budget", func() error { return w.Work.SetBudget(w.owner, card.OrderID, limit, nil) }},
			deed{"scan", func() error { return w.Supervisor.Scan(w.owner, factoryName) }},
			deed{"pause an order", func() error { return w.Work.Pause(w.owner, card.OrderID) }},
			pick(w.dice,
				deed{"pause the factory", func() error { return w.Factories.SetPaused(w.owner, factoryName, true) }},
				deed{"pause everything", func() error { return errorOf(w.Factories.PauseAll(w.owner)) }},
				deed{"cancel", func() error { return w.Work.Cancel(w.owner, card.OrderID) }},
				deed{"revoke", func() error { return errorOf(w.Recovery.Revoke(w.owner, card.RunID)) }}),
		)
	})
}
