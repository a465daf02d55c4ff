package gate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/spec/loop"
)

// Each row adds its cause to those of all the rows after it in the table, and must win over them.
func TestTheFirstRowOfTheGatesTableThatAppliesGivesTheAnswer(t *testing.T) {
	t.Parallel()
	facts := gate.Facts{Ruling: "ALLOW"}
	for i, row := range []struct {
		add  func(f *gate.Facts)
		want gate.Row
	}{
		{func(*gate.Facts) {}, gate.Permit},
		{func(f *gate.Facts) { f.NeedsGuardian, f.Judgment = true, "ALLOW" }, gate.Permit},
		{func(f *gate.Facts) { f.Exact = true }, gate.HoldExact},
		{func(f *gate.Facts) { f.Judgment = "ASK" }, gate.HoldForGuardian},
		{func(f *gate.Facts) { f.Ruling = "ASK" }, gate.HoldForRule},
		{func(f *gate.Facts) { f.PassesTotal = true }, gate.HoldForPeople},
		{func(f *gate.Facts) { f.Repeats = true }, gate.HoldRepeat},
		{func(f *gate.Facts) { f.Judgment = "TERMINATE" }, gate.StopTerminated},
		{func(f *gate.Facts) { f.Judgment = "" }, gate.AskGuardian},
		{func(f *gate.Facts) { f.Approved = true }, gate.PermitApproved},
		{func(f *gate.Facts) { f.FactoryPaused = true }, gate.RejectPaused},
		{func(f *gate.Facts) { f.KeyClaimed = true }, gate.RejectKeyClaimed},
		{func(f *gate.Facts) { f.Answered = true }, gate.RejectAnswered},
		{func(f *gate.Facts) { f.Unresolved = true }, gate.RefuseUnresolved},
		{func(f *gate.Facts) { f.Ruling, f.DenialsLeft = "DENY", true }, gate.RejectDenied},
		{func(f *gate.Facts) { f.Loop = loop.Stop }, gate.StopLooping},
		{func(f *gate.Facts) { f.Conversation = true }, gate.RejectLooping},
		{func(f *gate.Facts) { f.Loop = loop.Warn }, gate.WarnLooping},
		{func(f *gate.Facts) { f.DenialsLeft = false }, gate.StopDenied},
		{func(f *gate.Facts) { f.Ruling = "UNLISTED" }, gate.StopUnlisted},
	} {
		row.add(&facts)
		require.Equal(t, row.want, gate.Decide(facts), "row %d: %+v", i, facts)
	}
	require.Equal(t, gate.StopDenied, gate.Decide(gate.Facts{Approved: true}), "no ruling is no leave")
}

func TestAStandingGrantAnswersAnAskRuleAndNothingElse(t *testing.T) {
	t.Parallel()
	for want, facts := range map[gate.Row]gate.Facts{
		gate.PermitGranted:    {Ruling: "ASK", NeedsGuardian: true, Judgment: "ALLOW"},
		gate.Permit:           {Ruling: "ALLOW"},
		gate.HoldExact:        {Ruling: "ASK", Exact: true},
		gate.HoldForGuardian:  {Ruling: "ASK", NeedsGuardian: true, Judgment: "ASK"},
		gate.HoldForPeople:    {Ruling: "ASK", NeedsQuorum: true},
		gate.HoldRepeat:       {Ruling: "ASK", Repeats: true},
		gate.StopTerminated:   {Ruling: "ASK", NeedsGuardian: true, Judgment: "TERMINATE"},
		gate.AskGuardian:      {Ruling: "ASK", NeedsGuardian: true},
		gate.PermitApproved:   {Ruling: "ASK", Approved: true},
		gate.RejectPaused:     {Ruling: "ASK", FactoryPaused: true},
		gate.RejectKeyClaimed: {Ruling: "ASK", KeyClaimed: true},
		gate.RefuseUnresolved: {Ruling: "ASK", Unresolved: true},
		gate.StopDenied:       {Ruling: "DENY"},
		gate.StopUnlisted:     {Ruling: "UNLISTED"},
	} {
		facts.Granted = true
		require.Equal(t, want, gate.Decide(facts), "%+v", facts)
	}
}

func TestAnAgentsOwnPromptAnswersAnAskRuleAndNothingElse(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		facts gate.Facts
		want  gate.Row
	}{
		{gate.Facts{Ruling: "ASK", NeedsGuardian: true, Judgment: "ALLOW"}, gate.PermitToPrompt},
		{gate.Facts{Ruling: "ASK", Granted: true}, gate.PermitGranted},
		{gate.Facts{Ruling: "ASK", Approved: true}, gate.PermitApproved},
		{gate.Facts{Ruling: "ASK", Exact: true}, gate.HoldForRule},
		{gate.Facts{Ruling: "ASK", NeedsGuardian: true, Judgment: "ASK"}, gate.HoldForRule},
		{gate.Facts{Ruling: "ALLOW", NeedsGuardian: true, Judgment: "ASK"}, gate.HoldForGuardian},
		{gate.Facts{Ruling: "ASK", NeedsGuardian: true}, gate.AskGuardian},
		{gate.Facts{Ruling: "ASK", Repeats: true}, gate.HoldRepeat},
		{gate.Facts{Ruling: "ASK", NeedsQuorum: true}, gate.HoldForPeople},
		{gate.Facts{Ruling: "ASK", PassesTotal: true}, gate.HoldForPeople},
		{gate.Facts{Ruling: "DENY"}, gate.StopDenied},
	} {
		row.facts.MayPrompt = true
		require.Equal(t, row.want, gate.Decide(row.facts), "%+v", row.facts)
	}
}
