package fault_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
)

func TestEachCodeHasItsStatus(t *testing.T) {
	t.Parallel()
	for status, codes := range map[int]string{
		400: "INVALID_INPUT CURSOR_EXPIRED", 401: "UNAUTHENTICATED", 403: "FORBIDDEN", 404: "NOT_FOUND",
		409: "CONFLICT RECOVERY_NOT_ALLOWED UNRESOLVED_DISPATCH RUN_NOT_ACTIVE PERMIT_INVALID NOT_OFFERED REPLAN_NOT_ALLOWED",
		413: "LIMIT_EXCEEDED", 429: "RATE_LIMITED", 500: "INTERNAL", 503: "UNAVAILABLE",
	} {
		for code := range strings.FieldsSeq(codes) {
			require.Equal(t, status, fault.Code(code).Status(), code)
		}
	}
}

func TestADocumentIsRefusedWithAllItsFaults(t *testing.T) {
	t.Parallel()
	faults := []fault.Fault{{Line: 3, Column: 5, Path: "name", Message: "is empty"}, {Path: "goal", Message: "is empty"}}
	require.NoError(t, fault.Invalid("the file", nil))
	require.EqualError(t, fault.Invalid("the file", faults[1:]), "the file has a fault: goal: is empty")

	err := fault.Invalid("the file", faults)
	require.EqualError(t, err, "the file has 2 faults; the first is 3:5: name: is empty")
	require.Equal(t, faults, fault.As(err).Faults)
}

func TestOnlyARefusalIsFoundInAChainOfErrors(t *testing.T) {
	t.Parallel()
	wrapped := fmt.Errorf("look up: %w", fault.Missing("run", strings.Repeat("x", 1000)))
	require.True(t, fault.Is(wrapped, fault.NotFound))
	require.False(t, fault.Is(wrapped, fault.Conflict))
	require.Less(t, len(fault.As(wrapped).Message), 120, "a long ID is not echoed whole")
	require.Nil(t, fault.As(errors.New("NOT_FOUND")))
}
