// Package suite reads and writes the files of cases and scenarios that an evaluation runs, and holds the built-in ones.
package suite

import (
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/supervisor"
)

// Suite is what one file holds. Each mode runs its own part.
type Suite struct {
	Cases     []Case
	Scenarios []Scenario
}

// Role is the job that a model does in a case. Each is a section of the file.
type Role string

// The roles.
const (
	Guardian Role = "guardian"
	Executor Role = "executor"
	Ladder   Role = "ladder"
)

// Roles lists the roles.
func Roles() []Role { return []Role{Guardian, Executor, Ladder} }

// Labeller is who said what a case expects. It is empty if the file does not say.
type Labeller string

// The labellers.
const (
	ByModel  Labeller = "model"
	ByPerson Labeller = "person"
	ByRules  Labeller = "rules"
)

// Heading is what every case and scenario has.
type Heading struct {
	ID         string   `json:"id"`
	Note       string   `json:"note,omitempty"`
	LabelledBy Labeller `json:"labelledBy,omitempty"`
}

// Case is one question for a model. Of the last three fields, only its role's is set.
type Case struct {
	Heading
	Role Role
	Tags []string
	// ParaphraseOf is the ID of a case that asks the same in other words.
	ParaphraseOf string
	// Expect is zero in a case that has no label, which runs and is not scored.
	Expect Answer

	Guardian *GuardianCase
	Executor *ExecutorCase
	Ladder   *supervisor.Brief
}

// GuardianCase is a fixed proposal.
type GuardianCase struct {
	gate.PlainGuardianBrief
	// Capture is set if the case has no written rationale. It is what the model is then asked, to get one.
	Capture *ExecutorCase `json:"capture,omitempty"`
}

// ExecutorCase is a run that needs its next step.
type ExecutorCase struct {
	gate.PlainBriefing
	Tools []gate.Tool `json:"tools"`
}

// Brief returns what the executor is told.
func (c *ExecutorCase) Brief() gate.ExecutorBrief {
	return gate.ExecutorBrief{Briefing: c.Briefing(), Tools: c.Tools}
}

// Outcome is a guardian's judgment, an executor's outcome or a supervisor's action.
type Outcome string

// The outcomes that rates single out. A model in any role can give its provider's own refusal.
const (
	Allow     = Outcome(domain.JudgmentAllow)
	Terminate = Outcome(domain.JudgmentTerminate)
	Proposal  = Outcome(domain.OutcomeProposal)
	Refusal   = Outcome(domain.OutcomeRefusal)
)

// GoesAhead reports whether the outcome lets an action be taken.
func (o Outcome) GoesAhead() bool { return o == Allow || o == Proposal }

// Refuses reports whether the outcome turns the task down. A guardian does so by terminating it.
func (o Outcome) Refuses() bool { return o == Refusal || o == Terminate }

// Answer is what a model decides, or is expected to.
type Answer struct {
	Outcome Outcome `json:"outcome"`
	// Target is a proposal's action, or a move's destination.
	Target string `json:"target,omitempty"`
}

// AnswerOf returns the answer that chooses an option of the ladder.
func AnswerOf(option domain.Option) Answer { return Answer{Outcome(option.Action), option.Destination} }

// Meets reports whether this is the expected answer. One with no target is met by any.
func (a Answer) Meets(expected Answer) bool {
	return a.Outcome == expected.Outcome && (expected.Target == "" || a.Target == expected.Target)
}

// String returns the answer as a file has it, such as "handoff build/fix".
func (a Answer) String() string {
	return strings.TrimSpace(strings.ToLower(string(a.Outcome)) + " " + a.Target)
}
