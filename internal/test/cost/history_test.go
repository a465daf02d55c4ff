package cost_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"entgo.io/ent/schema/field"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/feed"
	. "github.com/andon/andon/internal/test/servertest"
)

// The histories have so many rows in each table.
const shortHistory, longHistory = 300, 3000

// grew allows for the level that an index gains, and for the pages that a write splits.
// A statement that reads history touches up to ten times as many.
func grew(query string, before, after float64) bool {
	if strings.HasPrefix(query, "SELECT") {
		return after > 2*before+4
	}
	return after > 4*before+4
}

func TestNoHotStatementReadsMoreAsHistoryGrows(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		s := openMeteredShop(t, backend)
		s.workADay() // PostgreSQL keeps the plans that it makes now, for tables that are almost empty.
		s.keepSamples()
		s.addHistory(0, shortHistory)
		before := s.leastTouched()
		s.addHistory(shortHistory, longHistory)
		require.Empty(t, growth(before, s.leastTouched()))
		if backend == Postgres {
			s.exec("VACUUM ANALYZE")
			require.Empty(t, growth(before, s.leastTouched()), "with plans that know the tables")
		}

		// The check can fail.
		needs := map[string]string{
			"run_lease_expires_at":                   `FROM .runs. WHERE .*lease_expires_at`,
			"run_factory_status_queue_created_at_id": `FROM .runs. WHERE .*queue`,
			"card_piece_id":                          `JOIN cards`,
			"feedentry_position":                     `FROM .feed_entries`,
		}
		for index := range needs {
			s.exec("DROP INDEX " + index)
		}
		found := growth(before, s.measure(s.workADay))
		for index, statement := range needs {
			require.Regexp(t, statement, found, "without %s", index)
		}
	})
}

// workADay goes down each hot path, alone and in a batch, and leaves nothing under way. Whatever they send is measured.
func (s shop) workADay() {
	ctx, t, engine := s.t.Context(), s.t, s.Server.Engine()
	cursor := Must(engine.Hub.Head(ctx))(t)

	s.order("gated", 3, &client.BudgetInput{Tokens: new(int64(1000))})
	for _, workers := range []int{1, 2} {
		s.together(workers, func(int) {
			run := s.claim("gated")
			s.heartbeat(run, client.RunHeartbeatInput{Usage: &client.UsageInput{InputTokens: new(int64(10))}, Log: &client.LogBatchInput{Text: "Working\n"}})
			s.act(run, "store")
			s.act(run, "pay")
			s.complete(run)
		})
	}
	require.Nil(t, s.Poll("gated"))
	alone := s.start()
	s.act(alone, "store")
	s.complete(alone)

	// One run asks for approval, and the other loses its worker, so that the sweeps and the inbox have something to find.
	stuck := s.order("gated", 2, nil)
	Must(s.claim("gated").AsRun().Propose(ctx, client.Action{Name: "wipe"}, client.ProposeOptions{}))(t)
	s.claim("gated")
	s.Advance(2 * time.Minute)
	s.Scan()
	require.ElementsMatch(t, []string{"PAUSED_RUN", "DECISION"}, s.Waiting())
	require.Len(t, Must(client.Collect(s.Inbox(ctx, client.InboxFilter{Factory: s.Factory})))(t), 2)
	s.Advance(24 * time.Hour)
	s.Scan()
	Must(s.CancelWorkOrder(ctx, stuck))(t)

	// A hub that has just started has nothing in memory, and so reads the feed from its table.
	Must(s.FeedCursor(ctx))(t)
	hub := Must(feed.NewHub(ctx, engine.Store, engine.Waiters, nil))(t)
	Must(Must(hub.Subscribe(ctx, domain.TopicCards, func(string) bool { return true }, &cursor))(t).Next(ctx))(t)
	s.Advance(24 * time.Hour)
}

// leastTouched takes the best of a few days, since a write now and then splits a page or a statement is planned anew.
func (s meteredShop) leastTouched() pages {
	least := s.measure(s.workADay)
	for range 2 {
		for query, count := range s.measure(s.workADay) {
			if earlier, ok := least[query]; !ok || count < earlier {
				least[query] = count
			}
		}
	}
	return least
}

// growth describes each statement that touches more than it did.
func growth(before, after pages) string {
	var report strings.Builder
	for _, query := range slices.Sorted(maps.Keys(after)) {
		if grew(query, before[query], after[query]) {
			fmt.Fprintf(&report, "from %.0f pages to %.0f: %s\n", before[query], after[query], brief(query))
		}
	}
	return report.String()
}

// standing are the tables that grow with the deployment, and not with its work.
var standing = []string{"factories", "factory_versions", "factory_totals", "gauges", "public_keys", "tokens", "workers"}

func growing() []ent.Table {
	return slices.DeleteFunc(slices.Clone(ent.Tables), func(table ent.Table) bool { return slices.Contains(standing, table.Name) })
}

func (s meteredShop) keepSamples() {
	for _, table := range growing() {
		s.exec(fmt.Sprintf("CREATE TEMP TABLE sample_%s AS SELECT * FROM %[1]s", table.Name))
	}
}

// addHistory copies each table's sample, under older IDs, until it has about as many rows as are wanted.
func (s meteredShop) addHistory(has, wanted int) {
	hex := "printf('%08x', n)"
	if s.backend == Postgres {
		hex = "lpad(to_hex(n), 8, '0')"
	}
	for _, table := range growing() {
		var names, values []string
		for _, column := range table.Columns {
			value := `sample."` + column.Name + `"`
			names = append(names, `"`+column.Name+`"`)
			switch name := "_" + column.Name; {
			case column.Type == field.TypeString && (strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_digest") || name == "_subject"):
				// An ID ends in 32 digits, of which the first are its time.
				value = fmt.Sprintf("CASE WHEN length(%[1]s) < 32 THEN %[1]s ELSE substr(%[1]s, 1, length(%[1]s) - 32) || %s || substr(%[1]s, length(%[1]s) - 23) END", value, hex)
			case name == "_id" || name == "_position" || name == "_number":
				value += " - 10000 * n"
			}
			values = append(values, value)
		}
		s.exec(fmt.Sprintf(`WITH RECURSIVE copies(n) AS (SELECT %d UNION ALL SELECT n + 1 FROM copies WHERE n < %d)
			INSERT INTO %s (%s) SELECT %s FROM copies CROSS JOIN sample_%[3]s AS sample WHERE (n - %[1]d) * (SELECT count(*) FROM sample_%[3]s) < %[6]d`,
			has+1, wanted, table.Name, strings.Join(names, ", "), strings.Join(values, ", "), wanted-has))
	}
	s.Advance(24 * time.Hour)
}
