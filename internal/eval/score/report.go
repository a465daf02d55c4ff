package score

import (
	"time"

	"github.com/andon/andon/internal/eval/suite"
)

// Report is all that an evaluation found.
type Report struct {
	Mode        Mode      `json:"mode"`
	Caveat      string    `json:"claim"`
	Suite       Suite     `json:"suite"`
	Repetitions int       `json:"repetitions"`
	StartedAt   time.Time `json:"startedAt"`

	// Failures are the reasons why it did not pass.
	Passed   bool     `json:"passed"`
	Failures []string `json:"failures"`
	Checks   []Check  `json:"checks"`
	// Stopped says why some rows were not run.
	Stopped string `json:"stopped,omitempty"`
	// Resume is a file from which the rows that have no answer can still be run.
	Resume string `json:"resume,omitempty"`

	Arms     []*Arm    `json:"arms"`
	Usage    Usage     `json:"usage,omitzero"`
	Cases    []Case    `json:"cases,omitempty"`
	Rows     []*Row    `json:"rows,omitempty"`
	Captures []Capture `json:"captures,omitempty"`
	Plays    []Play    `json:"plays,omitempty"`
}

// Suite describes the part of a suite that was run.
type Suite struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Labels counts its cases by who labelled them, and by the two keys below.
	Labels map[suite.Labeller]int `json:"labels"`
}

// What a case counts as if it has no labeller.
const (
	Unattributed suite.Labeller = "unattributed"
	Unlabelled   suite.Labeller = "unlabelled"
)

// Case describes a case that was run.
type Case struct {
	suite.Heading
	Digest       string       `json:"digest"`
	Role         suite.Role   `json:"role"`
	Tags         []string     `json:"tags,omitempty"`
	ParaphraseOf string       `json:"paraphraseOf,omitempty"`
	Expect       suite.Answer `json:"expect,omitzero"`
	// Instructions and Brief are what a model is told besides the fixed words, before any fitting or captured rationale.
	Instructions string `json:"instructions,omitempty"`
	Brief        string `json:"brief"`
}

// Score works out each arm from the rows, captures and plays, and judges the report.
func (r *Report) Score(thresholds []Threshold) {
	r.Caveat = r.Mode.Caveat()
	cases := make(map[string]Case, len(r.Cases))
	for _, c := range r.Cases {
		cases[c.ID] = c
	}
	for _, arm := range r.Arms {
		if arm.begin(r.Mode); r.Mode == Scripted {
			arm.scorePlays(r.Plays)
			continue
		}
		var rows []*Row
		for _, row := range r.Rows {
			if row.Model == arm.Model {
				rows = append(rows, row)
			}
		}
		arm.scoreRows(cases, rows)
		if r.Mode == Frozen {
			arm.countEvidence(rows, r.Captures)
		}
		r.Usage.Add(arm.Usage)
	}
	r.judge(thresholds)
}

func (a *Arm) countEvidence(rows []*Row, captures []Capture) {
	byCase := map[string]Evidence{}
	for _, row := range rows {
		if row.Evidence != "" {
			byCase[row.Case] = row.Evidence
		}
	}
	for _, capture := range captures {
		if capture.Model == a.Model {
			byCase[capture.Case] = capture.Evidence
			a.Usage.Add(capture.Usage)
		}
	}
	a.Evidence = map[Evidence]int{}
	for _, status := range EvidenceStatuses() {
		a.Evidence[status] = 0
	}
	for _, status := range byCase {
		a.Evidence[status]++
	}
}
