package view_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func TestOthersTextCannotDriveTheTerminalOrForgeALine(t *testing.T) {
	t.Parallel()
	const hostile = "x\x1b]0;title\x07\u202e\r\nFORGED"
	ref := client.CardRef{Title: hostile}
	card := client.Card{Title: hostile, StatusReason: hostile}
	decision := client.Decision{Card: &ref, Situation: hostile, Reason: hostile, Person: hostile, DecidedBy: client.DeciderPerson}
	run := client.Run{Task: hostile, Guidance: hostile, StopContext: &client.StopContext{Message: hostile}, Messages: []client.RunMessage{{Text: hostile}}}
	order := view.Order{WorkOrder: client.WorkOrder{Goal: hostile}, LiveCards: []client.Card{card}, Items: []client.ItemReport{
		{Key: hostile, Title: hostile, Card: &ref, State: client.ItemStateNeedsPerson, Gist: hostile},
		{Key: hostile, Card: &ref, State: client.ItemStateWorking},
		{Key: hostile, State: client.ItemStateBlocked, BlockedBy: []string{hostile}},
		{Key: hostile, State: client.ItemStateDone, Gist: hostile},
	}}

	for _, text := range []string{
		view.Decision(decision),
		view.Run{Run: run}.Text(),
		view.Run{PreparedInputs: []client.PreparedInput{{Model: hostile, Detail: hostile, Reply: hostile}}}.Text(),
		view.Run{Attempts: []client.Attempt{{
			Message: hostile, Proposal: &client.Proposal{Action: hostile}, Observation: &client.Observation{URL: hostile, Text: hostile},
			Guardian: &client.GuardianJudgment{Reason: hostile}, Permit: &client.Permit{Receipts: []client.Receipt{{Note: hostile}}},
		}}}.Text(),
		view.Replay(client.PolicyReplay{Changes: []client.RulingChange{{Reason: hostile}}}),
		order.Text(),
		view.Inbox([]client.InboxEntry{{Summary: hostile, Card: &ref}}),
		view.Status{Factories: []client.Factory{{}}, Orders: []view.Order{order}, Decisions: []client.Decision{decision}, Inbox: []client.InboxEntry{{Summary: hostile}}}.Text(),
		view.Event(client.FeedEvent{Card: &card}, time.Time{}),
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
	for _, kind := range client.InboxKindValues() {
		entry := client.InboxEntry{
			Factory: client.FactoryRef{Name: "factory_1"},
			Kind:    kind, WorkOrder: &client.WorkOrderRef{ID: "order_1"}, Card: &client.CardRef{ID: "card_1"}, Run: &client.InboxRun{ID: "run_1"},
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

func TestAHeldActionIsShownWholeAndUnchanged(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("x", 1000)
	held := client.Proposal{Action: "shell", Arguments: []byte(`{"command":"` + padding + "rm  a\u202e" + `"}`)}
	entry := client.InboxEntry{Kind: client.InboxKindPausedRun, Run: &client.InboxRun{HeldProposal: &held}}
	for _, text := range []string{view.Waiting(client.Run{HeldProposal: &held}), view.Commands(entry)} {
		require.Contains(t, text, `shell {"command":"`+padding+`rm  a\u202e"}`)
		require.Contains(t, text, "neither its order nor its factory may be paused", "no recovery is open")
	}
}

func TestOnlyAProvenStopSaysThatNothingWasDispatched(t *testing.T) {
	t.Parallel()
	for _, known := range append([]client.DispatchCertainty{"NEWER"}, client.DispatchCertaintyValues()...) {
		text := view.Run{Run: client.Run{StopContext: &client.StopContext{DispatchCertainty: known}}}.Text()
		require.Equal(t, known == client.DispatchCertaintyNotDispatched, strings.Contains(text, "carried out no action"), known)
	}
}

func TestADispatchIsOfferedForReconcilingOnlyIfAPersonCanSettleIt(t *testing.T) {
	t.Parallel()
	entry := client.InboxEntry{Kind: client.InboxKindDispatch, Run: &client.InboxRun{ID: "run_1"}, Permit: &client.Dispatch{ID: "permit_1", Service: "bank"}}
	require.NotContains(t, view.Commands(entry), "reconcile")
	entry.Permit.Disputed = true
	require.Contains(t, view.Commands(entry), "andon run reconcile run_1 permit_1 --did-not-happen --note")
}
