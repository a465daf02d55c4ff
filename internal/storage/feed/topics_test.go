package feed_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestEachFeedTellsItsPartOfAFailure(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		start := now(t, w.Client)
		w.Place("a docs/write")
		w.Claim("writer").Fail("RUNTIME_ERROR")
		w.Decide("RETRY")
		held := w.Claim("writer")
		held.Ask("Which edition?")
		held.Clarify("The second.")
		held.Complete("")

		subscribe(t, w.Client, client.FeedDecisions, start).expect(
			"OPENED WORKFLOW", "SETTLED WORKFLOW", "OPENED FACTORY", "SETTLED FACTORY", "OPENED PERSON", "SETTLED PERSON")
		subscribe(t, w.Client, client.FeedStops, start).expect(
			"OPENED RUN_FAILED", "OPENED CLARIFICATION_REQUESTED", "SETTLED CLARIFICATION_REQUESTED")
		subscribe(t, w.Client, client.FeedInbox, start).expect(
			"OPENED DECISION", "SETTLED DECISION", "OPENED PAUSED_RUN", "SETTLED PAUSED_RUN")

		cards, changes := subscribe(t, w.Client, client.FeedCards, start), []string{}
		for !slices.Contains(changes, "SETTLED a") {
			changes = append(changes, cards.read(1)...)
		}
		require.Equal(t, []string{"OPENED a", "UPDATED a", "SETTLED a"}, slices.Compact(changes))
	})
}

func TestAnAlertIsOpenedAndSettled(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		alerts := subscribe(t, w.Client, client.FeedAlerts, now(t, w.Client))
		w.Place("a docs/publish")
		w.Advance(2 * time.Minute)
		w.Scan()
		alerts.expect("OPENED CALL_OVERDUE")
		w.Decide("WAIT")
		alerts.expect("SETTLED CALL_OVERDUE")
	})
}

func TestAnInboxEntryIsUpdatedWhenItsSummaryChanges(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		inbox := subscribe(t, w.Client, client.FeedInbox, now(t, w.Client))
		w.Place("a docs/write")
		card := w.Claim("writer").Card.ID
		for _, title := range []string{"b", "c"} {
			w.Edit(card, title, "")
		}
		Must(w.RestartCards(t.Context(), card))(t)
		inbox.expect("OPENED SUPERSEDED_CARD", "UPDATED SUPERSEDED_CARD", "SETTLED SUPERSEDED_CARD")
	})
}

func TestTheObjectInAnEventIsNeverOlderThanTheEvent(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		cards := subscribe(t, w.Client, client.FeedCards, now(t, w.Client))
		cards.expect(mustOpen(t, w.Client, "a")...)
		for _, title := range []string{"b", "c"} {
			w.Edit(w.CardAt("docs/write").ID, title, "")
			event, err, _ := cards.next()
			require.NoError(t, err)
			require.Equal(t, title, event.Card.Title)
		}
	})
}

func TestAFeedKeepsToTheFactoriesNamedAndAllowed(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Apply(strings.Replace(shop, "name: shop", "name: other", 1))
		start, partner := now(t, w.Client), w.Token(client.TokenRoleViewer, "shop")
		Must(open(t.Context(), w.Client, "other", "theirs"))(t)
		mustOpen(t, w.Client, "ours")

		subscribe(t, w.Client, client.FeedCards, start).expect("OPENED theirs", "OPENED ours")
		subscribe(t, partner, client.FeedCards, start).expect("OPENED ours")
		subscribeWith(t, w.Client, client.WatchOptions{Factory: "shop", After: start}).expect("OPENED ours")
		subscribeWith(t, partner, client.WatchOptions{Factory: "other"}).expectRefusal(client.CodeForbidden)
		subscribe(t, w.Token(client.TokenRoleWorker), client.FeedCards, start).expectRefusal(client.CodeForbidden)
	})
}
