package invariant

import (
	"cmp"
	"strings"

	"github.com/andon/andon/internal/base/domain"
)

// runStatusAfter is the status in which each event leaves its run. A stop names its own.
var runStatusAfter = map[string]domain.RunStatus{
	"run.started":       domain.RunRunning,
	"run.claimed":       domain.RunRunning,
	"run.recovered":     domain.RunRunning,
	"run.requeued":      domain.RunQueued,
	"turn.completed":    domain.RunQueued,
	"request.withdrawn": domain.RunRunning,
	"run.completed":     domain.RunCompleted,
}

func (l *ledger) replayRuns() {
	statuses := map[string]domain.RunStatus{}
	statusOf := func(id string) domain.RunStatus { return cmp.Or(statuses[id], domain.RunQueued) }
	for _, e := range l.history {
		before, after := statusOf(e.Subject), runStatusAfter[e.Type]
		if e.Type == "run.stopped" {
			after = domain.RunStatus(e.Data.Text("status"))
		}
		switch {
		case after != "" && !before.Live():
			l.failf(EndsAreFinal, e.Subject, "had %s after it was %s", e.Type, before)
		case after != "":
			statuses[e.Subject] = after
		case (e.Type == "permit.issued" || e.Type == "permit.claimed") && !l.mayAct(e, before):
			l.failf(EndsAreFinal, e.Subject, "had %s while it was %s", e.Type, before)
		}
	}
	for _, run := range l.runs.inOrder() {
		if run.Status != statusOf(run.ID) {
			l.failf(EvidenceHolds, run.ID, "is %s, and its chain says %s", run.Status, statusOf(run.ID))
		}
	}
}

// mayAct reports whether a run in that status may have a permit's event. A paused one with no card may do what is harmless.
func (l *ledger) mayAct(e event, status domain.RunStatus) bool {
	permit := l.permits[e.Data.Text("permitId")]
	return status == domain.RunRunning || (status == domain.RunPaused && permit != nil && permit.PieceID == "" && !permit.Effect.Outside())
}

func (l *ledger) replayCards() {
	// A card's place is its station while it is live, and then its status.
	places := map[string]string{}
	for _, e := range l.history {
		id, after := e.Data.Text("cardId"), ""
		switch to := e.Data.Text("to"); {
		case e.Type == "card.opened":
			places[id] = e.Data.Text("intake")
		case e.Type == "card.dropped":
			after = string(domain.CardDropped)
		case e.Type == "card.moved" && (to == "done" || strings.Contains(to, ":")):
			after = string(domain.CardDone)
		case e.Type == "card.moved" || e.Type == "card.restarted" || e.Type == "card.edited":
			after = cmp.Or(to, places[id])
		}
		if after != "" && !domain.CardStatus(places[id]).Live() {
			l.failf(EndsAreFinal, id, "had %s after it was %s", e.Type, places[id])
		} else if after != "" {
			places[id] = after
		}
	}
	for _, card := range l.cards.inOrder() {
		place := string(card.Status)
		if card.Status.Live() {
			place = card.Workflow + "/" + card.Station
		}
		if place != places[card.ID] {
			l.failf(EvidenceHolds, card.ID, "is at %s, and its chain says %q", place, places[card.ID])
		}
	}
}

var orderStatusAfter = map[string]domain.OrderStatus{
	"order.created":   domain.OrderOpen,
	"order.paused":    domain.OrderPaused,
	"order.resumed":   domain.OrderOpen,
	"order.completed": domain.OrderCompleted,
	"order.cancelled": domain.OrderCancelled,
}

func (l *ledger) replayOrder() {
	var status domain.OrderStatus
	for _, e := range l.history {
		if after := orderStatusAfter[e.Type]; after != "" && status != "" && !status.Live() {
			l.failf(EndsAreFinal, e.Subject, "had %s after it was %s", e.Type, status)
		} else if after != "" {
			status = after
		}
	}
	if l.order != nil && l.order.Status != status {
		l.failf(EvidenceHolds, l.order.ID, "is %s, and its chain says %q", l.order.Status, status)
	}
}
