package report_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/report"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

const oneStation = `{format: 1, name: shop, workflows: {w: {intakes: [code], stations: {code: {queue: coder, next: done}}}}}`

func overviewOf(t *testing.T, w *World) *report.Overview {
	t.Helper()
	return Must(report.FactoryOverview(t.Context(), w.Server.Engine().Store.Read, "shop", w.Now()))(t)
}

func TestAnOverviewCountsTheLastFourteenDays(t *testing.T) {
	EachWorld(t, oneStation, func(t *testing.T, w *World) {
		w.Place("old w/code")
		w.Claim("coder").FailAlone("FORGOTTEN")
		w.Advance(13 * 24 * time.Hour)
		require.Equal(t, 1, overviewOf(t, w).Days[0].RunsFailed)

		w.Place("a w/code")
		w.Claim("coder").Complete("")
		w.Advance(24 * time.Hour)
		w.Place("b w/code", "c w/code", "d w/code")
		w.Claim("coder").FailAlone("LINT")
		w.Claim("coder").FailAlone("TESTS")
		w.Claim("coder").FailAlone("TESTS")

		overview := overviewOf(t, w)
		require.Len(t, overview.Days, 14)
		yesterday, today := overview.Days[12], overview.Days[13]
		require.Equal(t, []int{1, 0, 0, 3}, []int{yesterday.ItemsFinished, yesterday.RunsFailed, today.ItemsFinished, today.RunsFailed})
		require.Equal(t, []*report.FailureCount{{Code: "TESTS", Runs: 2}, {Code: "LINT", Runs: 1}}, overview.Failures)
		require.Equal(t, []*report.QuestionCount{{Kind: domain.InboxDecision, Entries: 3, Waiting: 3}}, overview.Questions)
	})
}

func TestAnItemIsCountedOnceOnTheDayThatItFinished(t *testing.T) {
	const twoStations = `{format: 1, name: shop, workflows: {w: {intakes: [code], stations: {
		code: {queue: coder, next: review}, review: {queue: reviewer, next: done}}}}}`
	EachWorld(t, twoStations, func(t *testing.T, w *World) {
		beforeMidnight := w.Now().Truncate(24 * time.Hour).Add(48*time.Hour - time.Minute)
		w.Advance(beforeMidnight.Sub(w.Now()))
		w.Place("a w/code", "b w/code")
		w.Claim("coder").Complete("")
		w.Claim("coder").Complete("")
		w.Advance(2 * time.Minute)
		w.Claim("reviewer").Complete("")

		days := overviewOf(t, w).Days
		require.Equal(t, []int{0, 1}, []int{days[12].ItemsFinished, days[13].ItemsFinished})
	})
}

func TestAnItemIsCountedWhenItFinishesLongAfterItsLastRun(t *testing.T) {
	const waiting = `{format: 1, name: shop, workflows: {w: {intakes: [code], stations: {
		code: {queue: coder, next: release}, release: {wait: {signal: shipped}, next: done}}}}}`
	EachWorld(t, waiting, func(t *testing.T, w *World) {
		finished := func() (items []int) {
			for _, day := range overviewOf(t, w).Days[12:] {
				items = append(items, day.ItemsFinished)
			}
			return items
		}
		w.Place("a w/code")
		run := w.Claim("coder")
		run.Complete("")
		w.Advance(20 * 24 * time.Hour)
		Must(w.SignalCard(t.Context(), client.CardSignalInput{CardID: run.Card.ID, Signal: "shipped"}))(t)
		require.Equal(t, []int{0, 1}, finished())

		w.Advance(24 * time.Hour)
		Must(w.DeleteCards(t.Context(), run.Card.ID))(t)
		require.Equal(t, []int{1, 0}, finished(), "deleting its card does not finish it again")
	})
}

func TestAnOverviewReadsOnlyItsDays(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var sent sync.Map
		w := NewWorld(t, backend, oneStation, OnStatement(func(query string) { sent.Store(query, nil) }))
		w.Place("a w/code")
		w.Claim("coder").FailAlone("TESTS")
		sent.Clear()
		overviewOf(t, w)
		var queries []string
		for query := range sent.Range {
			if text := query.(string); strings.Contains(text, ">=") {
				queries = append(queries, text)
			}
		}
		require.Len(t, queries, 4)
		for _, query := range queries {
			require.Regexp(t, `run_factory_ended_at|card_factory_finished_at|inboxentry_factory_created_at_kind`, planOf(t, w, backend, query), query)
		}
	})
}

// The overview's index has every entry that there ever was, and SQLite has no statistics to warn it off.
func TestAScanDoesNotReadTheOverviewsIndexOfTheInbox(t *testing.T) {
	t.Parallel()
	var sent RequestStatements
	w := NewWorld(t, SQLite, oneStation, sent.Keep)
	sent.Take()
	w.Scan()
	ofInbox := slices.DeleteFunc(sent.Take(), func(query string) bool { return !strings.Contains(query, "FROM `inbox_entries`") })
	require.Len(t, ofInbox, 1)
	require.Contains(t, planOf(t, w, SQLite, ofInbox[0]), "inboxentry_factory_reminded_created_at")
}

func planOf(t *testing.T, w *World, backend Backend, query string) (plan string) {
	t.Helper()
	require.NoError(t, w.Server.Engine().Store.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
		explain := "EXPLAIN QUERY PLAN " + strings.ReplaceAll(query, "?", "1")
		if backend == Postgres {
			Must(tx.ExecContext(ctx, "PREPARE overview AS "+query))(t)
			defer func() { Must(tx.ExecContext(ctx, "DEALLOCATE overview"))(t) }()
			explain = "EXPLAIN EXECUTE overview(" + strings.Repeat("'2030-01-01', ", strings.Count(query, "$")-1) + "'2030-01-01')"
		}
		steps := Must(tx.QueryContext(ctx, explain))(t)
		for steps.Next() {
			var step string
			require.NoError(t, steps.Scan(slices.Repeat([]any{&step}, len(Must(steps.Columns())(t)))...)) // The last has the words.
			plan += step + "\n"
		}
		return steps.Err()
	}))
	return plan
}
