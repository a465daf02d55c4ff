package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
)

func TestTheCodeAndTheCircumstancesDecideTheClass(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		alone, inCrew domain.FailureClass
		codes         []string
	}{
		{"CONTRACT", "CONTRACT", []string{"MISSING_ARTIFACT", "CONTRACT_VIOLATION", "INVALID_OUTPUT"}},
		{"CHECKS", "CHECKS", []string{"CHECK_FAILED"}},
		{"EVALUATION", "EVALUATION", []string{"EVALUATION_FAILED", "SECURITY_REVIEW_FAILED"}},
		{"RUNTIME", "CREW", []string{"RUNTIME_ERROR", "TIMEOUT", "PROVIDER_FAILED", "NEVER_HEARD_OF"}},
		{"WORKER", "CREW", []string{"WORKER_LOST", "NO_WORKER"}},
		{"CREW", "CREW", []string{"CREW_MEMBER_FAILED"}},
		{"ROUTING", "ROUTING", []string{"NO_ROUTE", "HANDOFF_REFUSED", "WAIT_EXPIRED", "CALL_FAILED"}},
	} {
		for _, code := range row.codes {
			require.Equal(t, row.alone, domain.Classify(code, domain.Circumstances{}), code)
			require.Equal(t, row.inCrew, domain.Classify(code, domain.Circumstances{InCrew: true}), code)
			require.Equal(t, domain.ClassRetries, domain.Classify(code, domain.Circumstances{RetriesSpent: true}), code)
		}
	}
}
