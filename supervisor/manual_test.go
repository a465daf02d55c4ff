package supervisor

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/manualtest"
)

func TestTheManualHasTheFailureClasses(t *testing.T) {
	t.Parallel()
	var rows [][]string
	for _, class := range domain.FailureClasses() {
		codes := slices.DeleteFunc(slices.Sorted(maps.Keys(classOfCode)), func(code string) bool { return classOfCode[code] != class })
		rows = append(rows, []string{strings.ToLower(manualtest.Code(class)), manualtest.Code(codes...)})
	}
	manualtest.KeepTable(t, "../docs/concepts.md", "failure classes", rows)
}
