package view

import (
	"cmp"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// Log shows a part of a run's log, line for line.
func Log(part client.RunLog) string { return plaintext.Block(part.Text) }

// NoOutput says why a log is empty.
func NoOutput(log client.RunLog) string {
	if log.Ended {
		return "The run printed nothing, or its worker keeps no log.\n"
	}
	return "The run has printed nothing yet; --follow waits for it.\n"
}

// Ending says in one line how a run ended.
func Ending(run client.Run) string {
	if run.StopContext == nil {
		return Line("%s is %s.", run.ID, run.Status)
	}
	return Line("%s is %s. %s", run.ID, run.Status, gist(cmp.Or(run.FailureCode, run.StopContext.ReasonCode), run.StopContext.Message))
}

// gist words a failure on one line, without the output in its message.
func gist(code, message string) string { return joined(": ", code, detail(domain.Summary(message))) }

// message adds a failure's message. The output in it keeps its indentation, behind a bar.
func (p *page) message(label, text string) {
	summary, output, _ := strings.Cut(text, domain.OutputHeading)
	p.field(label, summary)
	for line := range strings.Lines(plaintext.Block(output)) {
		p.lines = append(p.lines, "  \t| "+strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
	}
}

// logOf names the command that prints the output of a run, if there is one.
func (p *page) logOf(runID string) {
	if runID != "" {
		p.field("output", "andon run logs "+runID)
	}
}
