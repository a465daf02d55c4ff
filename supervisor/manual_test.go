package supervisor_test

import (
	"strings"
	"testing"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/test/manualtest"
)

func TestTheManualHasTheFailureClasses(t *testing.T) {
	t.Parallel()
	var rows [][]string
	for _, class := range domain.FailureClasses() {
		rows = append(rows, []string{strings.ToLower(manualtest.Code(class)), manualtest.Code(domain.CodesOf(class)...)})
	}
	manualtest.KeepTable(t, "../docs/ladder.md", "failure classes", rows)
}
