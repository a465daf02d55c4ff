package servertest

import (
	"context"
	"database/sql"
	"iter"
	"net/http"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/engine"
)

// These show a world as lines of text, so that a test can assert a whole history at once.

func lines[T any](w *World, list iter.Seq2[T, error], words func(T) []string) []string {
	w.t.Helper()
	all := []string{}
	for _, element := range Must(client.Collect(list))(w.t) {
		all = append(all, strings.Join(strings.Fields(strings.Join(words(element), " ")), " "))
	}
	return all
}

// Ladder lists every decision as "TIER [supervisor] DECIDER ACTION [destination] [ESCALATION]".
// One that is not decided shows its status in place of the decider and the action.
func (w *World) Ladder() []string {
	w.t.Helper()
	return lines(w, w.Decisions(w.t.Context(), client.DecisionFilter{}), func(d client.Decision) []string {
		if d.Status != client.DecisionStatusDecided {
			return []string{string(d.Tier), d.Supervisor, string(d.Status), string(d.Escalation)}
		}
		return []string{string(d.Tier), d.Supervisor, string(d.DecidedBy), string(d.Action), d.Destination, string(d.Escalation)}
	})
}

// Board lists every card as "title workflow/station STATUS".
func (w *World) Board() []string {
	w.t.Helper()
	return lines(w, w.Cards(w.t.Context(), client.CardFilter{}), func(card client.Card) []string {
		return []string{card.Title, card.Workflow + "/" + card.Station, string(card.Status)}
	})
}

// Items lists an order's items as "key STATUS".
func (w *World) Items(orderID string) []string {
	w.t.Helper()
	return lines(w, w.WorkOrderItems(w.t.Context(), orderID), func(item client.WorkOrderItem) []string { return []string{item.Key, string(item.Status)} })
}

// Waiting lists the kind of each entry in the inbox.
func (w *World) Waiting() []string {
	w.t.Helper()
	return lines(w, w.Inbox(w.t.Context(), client.InboxFilter{}), func(entry client.InboxEntry) []string { return []string{string(entry.Kind)} })
}

// Findings lists every alert as "KIND open" or "KIND resolved".
func (w *World) Findings() []string {
	w.t.Helper()
	return lines(w, w.ScanAlerts(w.t.Context(), client.ScanAlertFilter{}), func(alert client.ScanAlert) []string {
		if alert.ResolvedAt == nil {
			return []string{string(alert.Kind), "open"}
		}
		return []string{string(alert.Kind), "resolved"}
	})
}

// OpenDecisions lists the decisions that are pending or stale.
func (w *World) OpenDecisions() []client.Decision {
	w.t.Helper()
	open := client.DecisionFilter{Status: []client.DecisionStatus{client.DecisionStatusPending, client.DecisionStatusStale}}
	return Must(client.Collect(w.Decisions(w.t.Context(), open)))(w.t)
}

// OpenDecision returns the one open decision that there must be.
func (w *World) OpenDecision() client.Decision {
	w.t.Helper()
	open := w.OpenDecisions()
	require.Len(w.t, open, 1, "the ladder is %q", w.Ladder())
	return open[0]
}

// Options lists a decision's options as "ACTION [destination]".
func Options(d client.Decision) []string {
	options := make([]string, len(d.Options))
	for i, option := range d.Options {
		options[i] = strings.TrimSpace(string(option.Action) + " " + option.Destination)
	}
	return options
}

// CardAt returns the newest card that stands at "workflow/station".
func (w *World) CardAt(station string) (found client.Card) {
	w.t.Helper()
	for _, card := range Must(client.Collect(w.Cards(w.t.Context(), client.CardFilter{})))(w.t) {
		if card.Workflow+"/"+card.Station == station {
			found = card
		}
	}
	require.NotEmpty(w.t, found.ID, "no card stands at %s; the cards are %q", station, w.Board())
	return found
}

// OnStatement is an adjustment that shows a function each SQL statement of a server.
func OnStatement(see func(query string)) func(*Deployment) {
	return WithEngine(func(config *engine.Config) {
		config.Store.OnStatement = func(_ context.Context, query string) { see(query) }
	})
}

// RequestStatements keeps the SQL that a server sends for its requests, and none that it sends in the background.
type RequestStatements struct {
	mu   sync.Mutex
	kept []string
}

// Keep is the adjustment that fills them.
func (s *RequestStatements) Keep(d *Deployment) {
	WithEngine(func(config *engine.Config) {
		config.Store.OnStatement = func(ctx context.Context, query string) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if ctx.Value(http.ServerContextKey) != nil {
				s.kept = append(s.kept, query)
			}
		}
	})(d)
}

// Take returns those since it was last called.
func (s *RequestStatements) Take() (statements []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	statements, s.kept = s.kept, nil
	return statements
}

// Dump returns every cell of every table.
func (w *World) Dump() string {
	w.t.Helper()
	var cells strings.Builder
	for _, table := range ent.Tables {
		for _, column := range table.Columns {
			rows := Must(w.Server.Engine().Store.Read.QueryContext(w.t.Context(), `SELECT "`+column.Name+`" FROM "`+table.Name+`"`))(w.t)
			for rows.Next() {
				var cell sql.NullString
				require.NoError(w.t, rows.Scan(&cell))
				cells.WriteString(cell.String)
			}
			require.NoError(w.t, rows.Err())
		}
	}
	return cells.String()
}
