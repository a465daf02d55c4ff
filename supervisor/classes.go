package supervisor

import (
	"maps"
	"slices"

	"github.com/andon/andon/internal/base/domain"
)

// classOfCode lacks the codes of the runtime class, which every unknown code joins.
var classOfCode = map[string]domain.FailureClass{
	domain.CodeMissingArtifact: domain.ClassContract,
	"CONTRACT_VIOLATION":       domain.ClassContract,
	domain.CodeInvalidOutput:   domain.ClassContract,

	domain.CodeCheckFailed: domain.ClassChecks,

	"EVALUATION_FAILED":      domain.ClassEvaluation,
	"SECURITY_REVIEW_FAILED": domain.ClassEvaluation,

	domain.CodeWorkerLost: domain.ClassWorker,
	domain.CodeNoWorker:   domain.ClassWorker,

	"CREW_MEMBER_FAILED": domain.ClassCrew,

	domain.CodeNoRoute:        domain.ClassRouting,
	domain.CodeHandoffRefused: domain.ClassRouting,
	domain.CodeWaitExpired:    domain.ClassRouting,
	domain.CodeCallFailed:     domain.ClassRouting,
}

// CodesOf lists the failure codes that name a class, sorted.
func CodesOf(class domain.FailureClass) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(classOfCode)), func(code string) bool { return classOfCode[code] != class })
}

// Classify returns a failure's class, from its code and its circumstances. Message text never decides.
func Classify(code string, in domain.Circumstances) domain.FailureClass {
	class, known := classOfCode[code]
	switch {
	case in.RetriesSpent:
		return domain.ClassRetries
	case in.InCrew && (!known || class == domain.ClassWorker):
		return domain.ClassCrew
	case !known:
		return domain.ClassRuntime
	default:
		return class
	}
}
