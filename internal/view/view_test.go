package view_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/overview"
	"github.com/andon/andon/internal/view"
)

func TestOthersTextCannotDriveTheTerminalOrForgeALine(t *testing.T) {
	t.Parallel()
	const hostile = "x\x1b]0;title\x07\u202e\r\nFORGED"
	ref := client.CardRef{Title: hostile}
	card := client.Card{Title: hostile, StatusReason: hostile}
	decision := client.Decision{Card: &ref, Situation: hostile, Reason: hostile, Person: hostile, DecidedBy: client.DeciderPerson}
	run := client.Run{Task: hostile, Guidance: hostile, StopContext: &client.StopContext{Message: hostile}, Messages: []client.RunMessage{{Text: hostile}}}
	order := overview.Order{WorkOrder: client.WorkOrder{Goal: hostile}, Items: []client.Item{{Key: hostile, UnmetReason: hostile}}, LiveCards: []client.Card{card}}

	for _, text := range []string{
		view.Decision(decision),
		view.Run(run),
		view.Order(order),
		view.Inbox([]client.InboxEntry{{Summary: hostile, Card: &ref}}),
		view.Status(overview.Status{Factories: []client.Factory{{}}, Orders: []overview.Order{order}, Decisions: []client.Decision{decision}}),
		view.Event(client.Event{Card: &card}, time.Time{}),
		view.Changes([]client.DefinitionChange{{After: hostile}}),
		view.Tokens([]client.Token{{Name: hostile}}, time.Time{}),
	} {
		require.Contains(t, text, "FORGED")
		require.NotContains(t, text, "\nFORGED")
		require.False(t, strings.ContainsAny(text, "\x1b\x07\u202e\r"), "%q", text)
	}
}

func TestEveryKindOfInboxEntryNamesACommand(t *testing.T) {
	t.Parallel()
	for _, kind := range client.AllInboxKind {
		entry := client.InboxEntry{
			Kind: kind, WorkOrder: &client.WorkOrderRef{ID: "order_1"}, Card: &client.CardRef{ID: "card_1"}, Run: &client.RunRef{ID: "run_1"},
			Decision: &client.Decision{ID: "decision_1", Options: []client.DecisionOption{{Action: client.DecisionActionDrop}}},
		}
		require.Regexp(t, `andon [a-z ]+ \w+_1`, view.Commands(entry), kind)
	}
}

func TestAStaleDecisionCanBeRefreshedOrSettled(t *testing.T) {
	t.Parallel()
	text := view.Decision(client.Decision{
		ID: "decision_1", Status: client.DecisionStatusStale,
		Options: []client.DecisionOption{{Action: client.DecisionActionReroute, Destination: "hotfix/triage"}},
	})
	require.Contains(t, text, "andon decide decision_1 --refresh\n")
	require.Contains(t, text, "andon decide decision_1 reroute hotfix/triage\n")
}
