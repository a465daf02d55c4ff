package report

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/ent/event"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// Settlement is how an entry left the inbox. By is "" if nobody settled it.
type Settlement struct{ By, How string }

// ending is an event that closes entries of a kind.
type ending struct {
	kind  domain.InboxKind
	event string
	// If field is set, the event's data must have this value there.
	field, value string
	how          string
	// deliberate is unset where the event's actor only happened to set it off.
	deliberate bool
}

// endings are tried in order.
func endings() []ending {
	return []ending{
		{domain.InboxPausedRun, "run.recovered", "recovery", string(domain.RecoverApprove), "The action was approved.", true},
		{domain.InboxPausedRun, "run.recovered", "recovery", string(domain.RecoverDecline), "The action was declined.", true},
		{domain.InboxPausedRun, "run.recovered", "recovery", string(domain.RecoverClarify), "The run was answered.", true},
		{domain.InboxPausedRun, "run.recovered", "", "", "The run was resumed.", true},
		{domain.InboxPausedRun, "request.withdrawn", "", "", "The request was withdrawn.", false},
		{domain.InboxPausedRun, "order.cancelled", "", "", "The work order was cancelled.", true},
		{domain.InboxPausedRun, "card.dropped", "", "", "The card was dropped.", true},
		{domain.InboxPausedRun, "card.restarted", "", "", "The card was restarted.", true},
		{domain.InboxPausedRun, "run.stopped", "source", string(domain.SourceOwner), "The run was revoked.", true},
		{domain.InboxPausedRun, "run.stopped", "", "", "The run stopped for another reason.", false},
		{domain.InboxDispatch, "dispatch.reconciled", "status", string(domain.ReceiptSucceeded), "It was reconciled: the action happened.", true},
		{domain.InboxDispatch, "dispatch.reconciled", "", "", "It was reconciled: the action did not happen.", true},
		{domain.InboxDispatch, "receipt.recorded", "", "", "The action's receipt arrived.", false},
		{domain.InboxSupersededCard, "order.cancelled", "", "", "The work order was cancelled.", true},
		{domain.InboxSupersededCard, "order.resumed", "", "", "The work order was resumed.", true},
		{domain.InboxSupersededCard, "card.dropped", "", "", "The card was dropped.", true},
		{domain.InboxSupersededCard, "card.restarted", "", "", "The card was restarted.", true},
		{domain.InboxProposedItems, "items.accepted", "", "", "The last of the items were accepted.", true},
		{domain.InboxProposedItems, "items.rejected", "", "", "The last of the items were rejected.", true},
		{domain.InboxProposedItems, "order.cancelled", "", "", "The work order was cancelled.", true},
		{domain.InboxMergeConflict, "conflicts.dismissed", "", "", "The conflicts were dismissed.", true},
		{domain.InboxMergeConflict, "landing.recorded", "", "", "A later landing found no conflict.", true},
		{domain.InboxWorkOrder, "order.cancelled", "", "", "The work order was cancelled.", true},
		{domain.InboxWorkOrder, "order.resumed", "", "", "The work order was resumed.", true},
		{domain.InboxWorkOrder, "order.paused", "", "", "The work order was paused.", true},
		{domain.InboxWorkOrder, "replan.started", "", "", "The planner was asked to replan.", true},
		{domain.InboxHeldQueue, "queue.resumed", "reason", string(domain.EndedByPerson), "The queue was resumed.", true},
		{domain.InboxHeldQueue, "queue.resumed", "", "", "The hold ended by itself.", false},
		{domain.InboxCapReached, "cap.lifted", "", "", "The period turned, or the cap was raised.", false},
	}
}

// Settlements says how each of the entries that is settled came to be. An entry closes in the transaction that
// changes its subject, so its decision or the events signed at that instant tell, and nothing more is stored.
func Settlements(ctx context.Context, db *ent.Client, entryIDs ...string) (map[string]*Settlement, error) {
	entries, err := db.InboxEntry.Query().Where(inboxentry.IDIn(entryIDs...), inboxentry.SettledAtNotNil()).All(ctx)
	if len(entries) == 0 {
		return nil, err
	}
	var subjectIDs, names []string
	for _, entry := range entries {
		subjectIDs, names = append(subjectIDs, entry.SubjectID), append(names, entry.Factory)
	}
	decisions, err := db.Decision.Query().Where(entdecision.IDIn(subjectIDs...)).All(ctx)
	if err != nil {
		return nil, err
	}
	decided := make(map[string]*ent.Decision, len(decisions))
	for _, d := range decisions {
		decided[d.ID] = d
	}
	factories, err := db.Factory.Query().Where(entfactory.NameIn(names...)).Select(entfactory.FieldName).All(ctx)
	if err != nil {
		return nil, err
	}
	factoryIDs := make(map[string]string, len(factories))
	for _, f := range factories {
		factoryIDs[f.Name] = f.ID
	}
	chainsOf := func(e *ent.InboxEntry) []string {
		return []string{e.RunID, e.PieceID, e.OrderID, factoryIDs[e.Factory]}
	}
	acts, err := closingActs(ctx, db, entries, chainsOf)

	found := make(map[string]*Settlement, len(entries))
	for _, entry := range entries {
		if d := decided[entry.SubjectID]; d != nil {
			found[entry.ID] = settledByDecision(d)
			continue
		}
		var near []act
		for _, subject := range chainsOf(entry) {
			near = append(near, acts[subject]...)
		}
		found[entry.ID] = settledByAct(entry, near)
	}
	return found, err
}

// closingActs returns, by subject, the events that may have closed the entries.
func closingActs(ctx context.Context, db *ent.Client, entries []*ent.InboxEntry, chainsOf func(*ent.InboxEntry) []string) (map[string][]act, error) {
	var subjects, types []string
	var instants []time.Time
	for _, entry := range entries {
		subjects, instants = append(subjects, chainsOf(entry)...), append(instants, *entry.SettledAt)
	}
	for _, end := range endings() {
		types = append(types, end.event)
	}
	slices.Sort(subjects)
	acts, err := readActs(ctx, db, db.Event.Query().
		Where(event.SubjectIn(slices.Compact(subjects)...), event.TypeIn(types...), event.CreatedAtIn(instants...)).Order(ent.Desc(event.FieldSeq)))
	bySubject := map[string][]act{}
	for _, a := range acts {
		bySubject[a.Subject] = append(bySubject[a.Subject], a)
	}
	return bySubject, err
}

func settledByDecision(d *ent.Decision) *Settlement {
	if d.Status != domain.DecisionDecided {
		return &Settlement{By: d.Person, How: strings.TrimSpace("The question was withdrawn. " + d.Reason)}
	}
	choice := strings.ToLower(strings.ReplaceAll(string(d.Action), "_", " "))
	if d.Destination != "" {
		choice += " to " + d.Destination
	}
	return &Settlement{By: d.Person, How: strings.TrimSpace("The choice was: " + choice + ". " + d.Reason)}
}

func settledByAct(entry *ent.InboxEntry, acts []act) *Settlement {
	for _, end := range endings() {
		i := slices.IndexFunc(acts, func(a act) bool {
			return end.kind == entry.Kind && a.Type == end.event && a.At.Equal(*entry.SettledAt) &&
				a.Data.Text(end.field) == end.value && isAbout(entry, a.Data)
		})
		switch {
		case i >= 0 && end.deliberate:
			return &Settlement{By: acts[i].by, How: end.how}
		case i >= 0:
			return &Settlement{How: end.how}
		}
	}
	return &Settlement{How: "What it waited for was over, so it closed by itself."}
}

// isAbout rules out an event about another card, action or hold of the same subject.
func isAbout(entry *ent.InboxEntry, data chain.Fields) bool {
	return cmp.Or(data.Text("cardId"), entry.CardID) == entry.CardID &&
		cmp.Or(data.Text("permitId"), data.Text("holdId"), entry.SubjectID) == entry.SubjectID
}
