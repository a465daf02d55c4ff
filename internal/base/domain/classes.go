package domain

import (
	"maps"
	"slices"
)

// FailureClass groups failure codes by who is best placed to mend them.
type FailureClass string

// The failure classes.
const (
	ClassContract   FailureClass = "CONTRACT"
	ClassChecks     FailureClass = "CHECKS"
	ClassEvaluation FailureClass = "EVALUATION"
	ClassRuntime    FailureClass = "RUNTIME"
	ClassWorker     FailureClass = "WORKER"
	ClassCrew       FailureClass = "CREW"
	ClassRouting    FailureClass = "ROUTING"
	ClassRetries    FailureClass = "RETRIES"
)

// FailureClasses lists every class.
func FailureClasses() []FailureClass {
	return []FailureClass{ClassContract, ClassChecks, ClassEvaluation, ClassRuntime, ClassWorker, ClassCrew, ClassRouting, ClassRetries}
}

// Circumstances are what a failure's class depends on besides its code.
type Circumstances struct {
	// InCrew is set for a failure in a crew member's turn.
	InCrew bool
	// RetriesSpent is set once the station had retries or a fallback for it, and spent them.
	RetriesSpent bool
}

// classOfCode lacks the codes of the runtime class, which every unknown code joins.
var classOfCode = map[string]FailureClass{
	CodeMissingArtifact:  ClassContract,
	"CONTRACT_VIOLATION": ClassContract,
	CodeInvalidOutput:    ClassContract,

	CodeCheckFailed: ClassChecks,

	CodeEvaluationFailed:     ClassEvaluation,
	"SECURITY_REVIEW_FAILED": ClassEvaluation,

	CodeWorkerLost: ClassWorker,
	CodeNoWorker:   ClassWorker,

	"CREW_MEMBER_FAILED": ClassCrew,

	CodeNoRoute:        ClassRouting,
	CodeHandoffRefused: ClassRouting,
	CodeWaitExpired:    ClassRouting,
	CodeCallFailed:     ClassRouting,
}

// CodesOf lists the failure codes that name a class, sorted.
func CodesOf(class FailureClass) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(classOfCode)), func(code string) bool { return classOfCode[code] != class })
}

// Classify returns a failure's class, from its code and its circumstances. Message text never decides.
func Classify(code string, in Circumstances) FailureClass {
	class, known := classOfCode[code]
	switch {
	case in.RetriesSpent:
		return ClassRetries
	case in.InCrew && (!known || class == ClassWorker):
		return ClassCrew
	case !known:
		return ClassRuntime
	default:
		return class
	}
}
