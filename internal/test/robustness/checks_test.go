package robustness

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	entevent "github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/feedentry"
	entpermit "github.com/andon/andon/ent/permit"
	entreplan "github.com/andon/andon/ent/replan"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/storage/invariant"
)

// maxRounds is far more than the longest way through the limits of any plan.
const maxRounds = 400

func (w *world) checkLive() {
	report, err := invariant.CheckLive(w.owner, w.db)
	require.NoError(w.t, err)
	require.Empty(w.t, report.Violations)
	w.checkCovers()
}

// checkCovers holds covered items to their parts. Package invariant does not, since an earlier release's data may break this.
func (w *world) checkCovers() {
	items := map[string]*ent.Item{}
	for _, item := range all(w, w.db.Item.Query()) {
		items[item.ID] = item
	}
	unmet := func(id string) bool { return !items[id].Met }
	for _, item := range items {
		switch item.Status {
		case domain.ItemCovered:
			require.Equal(w.t, !slices.ContainsFunc(item.CoveredBy, unmet), item.Met, "%s is met exactly when all of its parts are", item.ID)
			require.False(w.t, item.Met && all(w, w.db.Card.Query().Where(entcard.ID(item.CardID)))[0].Status.Live(), "%s is met, and its card is live", item.ID)
		case domain.ItemProposed:
			require.True(w.t, slices.ContainsFunc(item.Covers, unmet), "%s is proposed for what is met", item.ID)
		default:
		}
	}
}

// heal stops the faults and ends the pauses that people made. From then on workers do their work, time passes, and no person acts.
func (w *world) heal() {
	w.trouble, w.shifts = -1, nil
	w.trace = append(w.trace, "the faults stop")
	w.resumeFactory()
	w.liftCaps()
	for _, order := range w.liveOrders() {
		if order.Status == domain.OrderPaused && order.PauseDecisionID == "" {
			require.NoError(w.t, w.Work.Resume(w.owner, order.ID))
		}
	}
	for round := 0; w.isMoving(); round++ {
		require.Less(w.t, round, maxRounds, "the work never came to rest")
		require.NoError(w.t, w.Store.DrainJobs(w.owner))
		ready := slices.DeleteFunc(w.queued(), func(run *ent.Run) bool {
			return run.Held || (run.Withheld && w.holds().On(run.Queue).Kind != domain.HoldNoWorker)
		})
		for _, run := range ready {
			w.claimFrom(run.Queue)
		}
		for _, s := range slices.Clone(w.shifts) {
			_ = w.complete(s, `{"report": "sound"}`, "")
		}
		if w.shifts = nil; len(ready) == 0 {
			w.elapsed.Add(int64(11 * time.Minute))
			require.NoError(w.t, w.Sweep(w.owner))
		}
	}
}

// liftCaps applies the definition as it is, but with no budget.
func (w *world) liftCaps() {
	var file object
	require.NoError(w.t, json.Unmarshal([]byte(w.plan.source), &file))
	delete(file, "budget")
	source, err := json.Marshal(file)
	require.NoError(w.t, err)
	require.NoError(w.t, errorOf(w.Factories.Apply(w.owner, configure.Draft{Source: string(source)}, nil)))
	require.NoError(w.t, w.Store.DrainJobs(w.owner))
}

// isMoving reports whether anything has a deadline or a job still to come.
func (w *world) isMoving() bool {
	waiting := slices.ContainsFunc(w.liveCards(), func(card *ent.Card) bool { return card.Awaits == domain.AwaitSignal && card.DueAt != nil })
	// A hold stays while all that it could try is paused.
	holding := slices.ContainsFunc(all(w, w.db.Run.Query().Where(entrun.StatusEQ(domain.RunQueued))), func(run *ent.Run) bool { return run.Withheld && !run.Held })
	return waiting || holding ||
		len(all(w, w.db.Run.Query().Where(entrun.Or(entrun.DueAtNotNil(), entrun.LeaseExpiresAtNotNil()))))+
			len(all(w, w.db.Decision.Query().Where(entdecision.DueAtNotNil())))+
			len(all(w, w.db.Replan.Query().Where(entreplan.DueAtNotNil())))+
			len(all(w, w.db.Permit.Query().Where(entpermit.DueAtNotNil()))) > 0
}

// checkOnlyPeopleAreAwaited requires of work at rest that it has finished, or is in the inbox.
func (w *world) checkOnlyPeopleAreAwaited() {
	w.checkLive()
	listed := map[string]bool{}
	for _, entry := range w.inbox() {
		listed[entry.OrderID], listed[entry.PieceID] = true, true
		listed["all of "+entry.OrderID] = listed["all of "+entry.OrderID] || entry.Kind == domain.InboxWorkOrder || entry.Kind == domain.InboxProposedItems
	}
	for _, order := range w.liveOrders() {
		require.True(w.t, listed[order.ID], "%s is at rest, and nothing of it is in the inbox", order.ID)
	}
	for _, piece := range all(w, w.db.Piece.Query()) {
		require.True(w.t, piece.Ended || piece.Covered || listed[piece.ID] || listed["all of "+piece.OrderID], "%s is at rest, and not in the inbox", piece.ID)
	}
}

// clearInbox shows that a person can always end what waits for them.
func (w *world) clearInbox() {
	w.elapsed.Add(int64(time.Hour))
	for _, order := range w.liveOrders() {
		require.NoError(w.t, w.Work.Cancel(w.owner, order.ID))
	}
	for _, run := range all(w, w.db.Run.Query().Where(entrun.EndedAtIsNil())) {
		require.NoError(w.t, errorOf(w.Recovery.Revoke(w.owner, run.ID)))
	}
	for range 2 { // The bank's word may contradict the executor's, which a person must then look at.
		for _, permit := range all(w, w.db.Permit.Query().Where(entpermit.Or(entpermit.Unresolved(true), entpermit.Disputed(true)))) {
			w.reconcile(permit)
		}
	}
	w.elapsed.Add(int64(time.Hour))
	for range 2 { // One sweep finds that a hold's cards have gone, and the next ends it.
		require.NoError(w.t, w.Sweep(w.owner))
	}
	require.Empty(w.t, w.inbox())
}

// checkEverything runs the whole checker, and then holds the store to what it acknowledged.
func (w *world) checkEverything() {
	require.NoError(w.t, errorOf(w.Hub.Head(w.owner)))
	report, err := invariant.Check(w.owner, w.db)
	require.NoError(w.t, err)
	require.Empty(w.t, report.Violations)
	w.reached["events"] += report.Events

	stored := map[string]bool{}
	for _, order := range all(w, w.db.WorkOrder.Query()) {
		stored[order.ID] = true
	}
	require.Equal(w.t, w.ordered, stored, "the orders that were acknowledged, and those that are stored")
	for _, c := range w.claims {
		claimed := all(w, w.db.Permit.Query().Where(entpermit.ID(c.ID), entpermit.StatusEQ(domain.PermitClaimed)))
		require.Len(w.t, claimed, 1, "the acknowledged claim of %s is lost", c.ID)
		permit := claimed[0]
		require.True(w.t, c.reported == "" || permit.Outcome != "", "the acknowledged outcome of %s is lost", c.ID)
		require.False(w.t, c.happened && permit.Outcome == domain.ReceiptFailed, "%s happened, and is on record as failed", c.ID)
	}

	for _, d := range all(w, w.db.Decision.Query().Where(entdecision.EscalationIn("", domain.EscalationChosen), entdecision.ActionNEQ(""))) {
		w.reached["action "+string(d.Action)]++
	}
	for _, alert := range all(w, w.db.Alert.Query()) {
		w.reached["alert "+string(alert.Kind)]++
	}
	for _, entry := range all(w, w.db.FeedEntry.Query().Where(feedentry.TopicEQ(domain.TopicStops), feedentry.ChangeEQ(domain.Opened))) {
		w.reached["stop "+entry.Stop.ReasonCode]++
	}
	for _, event := range all(w, w.db.Event.Query().Where(entevent.TypeIn(eventsToReach...))) {
		w.reached[event.Type]++
	}
	for range all(w, w.db.Event.Query().Where(entevent.Type("decision.stale"))) {
		w.reached["stale decision"]++
	}
}
