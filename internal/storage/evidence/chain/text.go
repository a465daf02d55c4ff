package chain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// Text words the report for a terminal. Nothing in an export can begin a line of it.
func (r Report) Text() string {
	var text strings.Builder
	r.WriteText(&text)
	return text.String()
}

// WriteText writes [Report.Text] a part at a time. The writer must keep its own errors, as a [bufio.Writer] does.
func (r Report) WriteText(w io.Writer) {
	if r.Flaw != nil {
		fmt.Fprint(w, line("FAIL ", "%s", r.Failure()))
		return
	}
	fmt.Fprint(w, line("ok   ", "%s: events %d, disclosures %d, exported %s", r.Subject, r.Events, r.Disclosures, instant(r.ExportedAt)), r.Erasure.text())
	for _, effect := range r.Effects {
		fmt.Fprint(w, effect.text())
	}
	for _, part := range r.People {
		fmt.Fprint(w, part.text())
	}
}

// Failure names the subject and the flaw of a report that has one.
func (r Report) Failure() string {
	return cmp.Or(r.Subject, "(unknown subject)") + ": " + r.Flaw.Message
}

func (e Effect) text() string {
	approved, result := "by no person", string(e.Outcome)
	var earlier []string
	for i, approver := range e.Approvers {
		if i > 0 {
			earlier = append(earlier, line("       approved ", "%s", approved))
		}
		approved = fmt.Sprintf("by %s (%s) at %s", approver.By, cmp.Or(approver.UserID, approver.TokenID), instant(approver.At))
	}
	if g := e.Grant; g != nil {
		approved = fmt.Sprintf("by the standing grant %s, which %s (%s) made at %s", g.ID, g.By, g.TokenID, instant(g.At))
	}
	switch e.PromptAnswer {
	case domain.PromptApproved:
		approved = "in the agent's own prompt, says the agent"
	case domain.PromptRefused:
		approved += "; it was refused in the agent's own prompt, says the agent"
	case domain.PromptUnanswered:
		approved = "or not: it was left to the agent's own prompt, and no answer was reported"
	}
	if e.Waived {
		approved += "; the policy only observed, and would have held it back"
	}
	if e.Disputed {
		result += ", disputed"
	}
	// Escaping, unlike cleaning, shows the arguments exactly.
	arguments := "(arguments not disclosed)"
	if compact := new(bytes.Buffer); json.Compact(compact, e.Arguments) == nil {
		arguments = plaintext.JSON(compact.String())
	}
	lines := []string{"     " + plaintext.Line(e.Action) + " " + arguments + "\n"}
	if len(e.Quorums) > 0 {
		lines = append(lines, line("       needed   ", "%s", domain.ApprovalTerms{Quorums: e.Quorums}.Who()))
	}
	if len(e.Totals) > 0 {
		lines = append(lines, line("       exceeds  ", "the total %s", strings.Join(e.Totals, ", and ")))
	}
	lines = append(append(lines, earlier...),
		line("       approved ", "%s", approved),
		line("       claimed  ", "by %s at %s (%s)", e.ClaimedBy, instant(e.ClaimedAt), e.PermitID))
	for _, receipt := range e.Receipts {
		said := fmt.Sprintf("%s from %s %s at %s %s", receipt.Status, strings.ToLower(receipt.Source), receipt.Author, instant(receipt.At), receipt.Text)
		lines = append(lines, line("       receipt  ", "%s", strings.TrimSpace(said)))
	}
	return strings.Join(lines, "") + line("       result   ", "%s", result)
}

func line(label, format string, args ...any) string {
	return label + plaintext.Line(fmt.Sprintf(format, args...)) + "\n"
}

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339) }
