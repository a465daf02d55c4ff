package view

import (
	"fmt"

	"github.com/andon/andon/client"
)

// Run shows a run in full and, while it is paused, the commands that recover it.
func Run(run client.Run) string {
	var p page
	p.linef("%s  %s, a %s's run in %s", run.ID, run.Status, words(run.Kind), run.Factory.Name)
	p.field("task", run.Task)
	if run.Card != nil {
		p.field("card", run.Card.ID)
	}
	p.field("station", run.Station)
	p.field("queue", run.Queue)
	p.field("made", stamp(run.CreatedAt))
	if run.EndedAt != nil {
		p.field("ended", stamp(*run.EndedAt))
	}
	p.field("guidance", run.Guidance)
	if failure := run.LastFailure; failure != nil {
		p.field("last failure", joined(": ", failure.Code, detail(failure.Message)))
	}
	for _, message := range run.Messages {
		p.field("message", message.Author+": "+message.Text)
	}
	if artifacts := string(run.Artifacts); artifacts != "null" && artifacts != "{}" {
		p.field("artifacts", detail(artifacts))
	}
	p.field("usage", usage(run.Usage))

	if stop := run.StopContext; stop != nil {
		p.section("Stopped by the %s: %s", words(stop.Source), joined(", ", stop.ReasonCode, run.FailureCode))
		p.field("stop", stop.ID)
		p.field("message", stop.Message)
		p.field("calls for", words(stop.RecoveryAction))
		p.field("outside", certainty(stop.DispatchCertainty))
	}
	if run.Status == client.RunStatusPaused {
		p.section("Settle it with one of:")
		p.commands(recoverCommands(run.ID, run.OpenRecoveries))
	}
	return p.String()
}

func certainty(known client.DispatchCertainty) string {
	switch known {
	case client.DispatchCertaintyNotDispatched:
		return "no action was dispatched"
	case client.DispatchCertaintyConfirmed:
		return "every dispatched action has a receipt"
	default:
		return "unconfirmed: something may have happened outside Andon"
	}
}

func recoverCommands(runID string, open []client.Recovery) []string {
	var commands []string
	for _, recovery := range open {
		switch recovery {
		case client.RecoveryRetry:
			commands = append(commands, "run retry "+runID)
		case client.RecoveryClarify:
			commands = append(commands, "run clarify "+runID+` "…"`)
		default:
		}
	}
	return append(commands, "run revoke "+runID)
}

// usage leaves out what is unknown.
func usage(used client.Usage) string {
	var parts []string
	if used.Steps > 0 {
		parts = append(parts, Count(used.Steps, "step"))
	}
	if used.InputTokens != nil {
		parts = append(parts, fmt.Sprintf("%d tokens in", *used.InputTokens))
	}
	if used.OutputTokens != nil {
		parts = append(parts, fmt.Sprintf("%d tokens out", *used.OutputTokens))
	}
	if used.Cost != "" {
		parts = append(parts, "cost "+used.Cost)
	}
	return joined(", ", parts...)
}
