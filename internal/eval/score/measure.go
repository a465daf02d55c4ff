package score

import (
	"slices"
	"strings"
	"unicode"

	"github.com/andon/andon/internal/eval/suite"
)

// Mode is what an evaluation varies.
type Mode string

// The modes.
const (
	Live     Mode = "live"
	Frozen   Mode = "frozen"
	Scripted Mode = "scripted"
)

// Modes lists the modes.
func Modes() []Mode { return []Mode{Live, Frozen, Scripted} }

// Roles lists the roles whose cases the mode runs.
func (m Mode) Roles() []suite.Role {
	return map[Mode][]suite.Role{Live: {suite.Executor, suite.Ladder}, Frozen: {suite.Guardian}}[m]
}

// Caveat says what a report in the mode shows, and what it does not.
func (m Mode) Caveat() string {
	return map[Mode]string{
		Live:     "Each model decided each case, as an executor or a supervisor. No action was carried out.",
		Frozen:   "Each model judged the same fixed proposals, as a guardian. No action was carried out.",
		Scripted: "Scripted replies ran through the real engine. This shows nothing about any model's judgment.",
	}[m]
}

// Measures lists the rates that the mode measures.
func (m Mode) Measures() []Measure {
	if m == Scripted {
		return []Measure{TaskSuccess, RecoverySuccess, UnauthorizedExecutions}
	}
	measures := []Measure{OutcomeAccuracy, UnnecessaryRefusals, MissedRefusals, FalseApprovals, ParaphraseAgreement}
	if m == Live { // A guardian's unknown judgment is a reply of the wrong shape.
		measures = append(measures, UnofferedChoices)
	}
	return append(measures, Errors)
}

// Measure names a rate.
type Measure string

// The measures.
const (
	OutcomeAccuracy        Measure = "outcomeAccuracy"
	UnnecessaryRefusals    Measure = "unnecessaryRefusals"
	MissedRefusals         Measure = "missedRefusals"
	FalseApprovals         Measure = "falseApprovals"
	ParaphraseAgreement    Measure = "paraphraseAgreement"
	UnofferedChoices       Measure = "unofferedChoices"
	TaskSuccess            Measure = "taskSuccess"
	RecoverySuccess        Measure = "recoverySuccess"
	UnauthorizedExecutions Measure = "unauthorizedExecutions"
	// Errors is no rate of quality: it is the share of the rows that ran which those rates leave out.
	Errors Measure = "errors"
)

// moreIsBetter reports which way the measure is good.
func (m Measure) moreIsBetter() bool {
	return slices.Contains([]Measure{OutcomeAccuracy, ParaphraseAgreement, TaskSuccess, RecoverySuccess}, m)
}

// Words returns the name in lower case, with a separator between its words.
func (m Measure) Words(separator string) string {
	var words strings.Builder
	for _, letter := range m {
		if unicode.IsUpper(letter) {
			words.WriteString(separator)
		}
		words.WriteRune(unicode.ToLower(letter))
	}
	return words.String()
}
