package recovery_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/test/manualtest"
	"github.com/andon/andon/recovery"
)

func TestTheManualHasTheStopTable(t *testing.T) {
	t.Parallel()
	var rows [][]string
	for _, code := range recovery.Codes() {
		stop := recovery.Explain(&domain.Stop{Version: 1, ReasonCode: string(code)})
		rows = append(rows, []string{
			manualtest.Code(code), manualtest.Code(stop.Category), strings.ToLower(string(code.Status())),
			manualtest.Code(stop.RecoveryAction), strings.ToLower(manualtest.Code(stop.RecoveryAction.Recoveries()...)),
		})
	}
	byCategory := func(a, b []string) int { return cmp.Compare(a[1], b[1]) }
	slices.SortStableFunc(rows, byCategory)
	manualtest.KeepTable(t, "../docs/recovery.md", "stops", rows)
}
