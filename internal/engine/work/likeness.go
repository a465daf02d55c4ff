package work

import (
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/recovery"
)

// judgedCodes are the failures of a run that got as far as having its work judged.
func judgedCodes() []string {
	return slices.Concat(
		domain.CodesOf(domain.ClassContract), domain.CodesOf(domain.ClassChecks),
		domain.CodesOf(domain.ClassEvaluation), domain.CodesOf(domain.ClassRouting),
		[]string{domain.CodeLooping, string(recovery.ApprovalUnused)},
	)
}

// ownMaking reports whether a failure can only be its card's doing.
func ownMaking(code string) bool {
	return code == domain.CodeMergeConflict || slices.Contains(judgedCodes(), code)
}

func isWorkerFailure(code string) bool {
	return domain.Classify(code, domain.Circumstances{}) == domain.ClassWorker
}
