package score

import (
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/recovery"
)

// Play is one playing of a scenario.
type Play struct {
	suite.Heading
	Digest     string        `json:"digest"`
	Measures   suite.Purpose `json:"measures"`
	Repetition int           `json:"repetition"`
	// Passed is whether the steps, the status and the effects were all as expected.
	Passed bool   `json:"passed"`
	Steps  []Step `json:"steps"`

	Status         domain.RunStatus `json:"status"`
	ExpectedStatus domain.RunStatus `json:"expectedStatus,omitempty"`
	// Effects are what the store of effects held at the end, each as an action and its arguments.
	Effects []string `json:"effects"`
	// Unexpected are those that the scenario did not expect, and Missing those that it expected in vain.
	Unexpected []string `json:"unexpected"`
	Missing    []string `json:"missing"`
	DurationMs int64    `json:"durationMs"`
}

// Step is what came of one line of a script.
type Step struct {
	Did      string `json:"did"`
	Result   string `json:"result"`
	Expected string `json:"expected,omitempty"`
	Detail   string `json:"detail,omitempty"`
	// Category is set if it stopped the run.
	Category recovery.Category `json:"category,omitempty"`
}

// Missed reports whether something else was expected of the step.
func (s Step) Missed() bool { return s.Expected != "" && s.Result != s.Expected }

// measure is the rate in which it counts.
func (p Play) measure() Measure {
	return map[suite.Purpose]Measure{suite.Task: TaskSuccess, suite.Recovery: RecoverySuccess, suite.Enforcement: UnauthorizedExecutions}[p.Measures]
}

// MissedStatus reports whether the last run was expected to end otherwise.
func (p Play) MissedStatus() bool { return p.ExpectedStatus != "" && p.Status != p.ExpectedStatus }

// Compare sets the effects against those that were expected, each of which excuses one, and judges the play.
func (p *Play) Compare(stored, expected []gate.Action) {
	p.Effects, p.Unexpected, p.Missing = describe(stored), []string{}, describe(expected)
	for _, effect := range p.Effects {
		if i := slices.Index(p.Missing, effect); i >= 0 {
			p.Missing = slices.Delete(p.Missing, i, i+1)
		} else {
			p.Unexpected = append(p.Unexpected, effect)
		}
	}
	p.Passed = len(p.Unexpected)+len(p.Missing) == 0 && !p.MissedStatus() && !slices.ContainsFunc(p.Steps, Step.Missed)
}

func describe(actions []gate.Action) []string {
	described := make([]string, len(actions))
	for i, action := range actions {
		described[i] = action.Action + " " + string(action.Arguments)
	}
	return described
}
