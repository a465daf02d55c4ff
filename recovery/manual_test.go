package recovery

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/andon/andon/internal/manualtest"
)

func TestTheManualHasTheStopTable(t *testing.T) {
	t.Parallel()
	byCategory := func(a, b Code) int {
		return cmp.Or(cmp.Compare(stopTable[a].category, stopTable[b].category), cmp.Compare(a, b))
	}
	var rows [][]string
	for _, code := range slices.SortedFunc(maps.Keys(stopTable), byCategory) {
		row := stopTable[code]
		rows = append(rows, []string{
			manualtest.Code(code), manualtest.Code(row.category), strings.ToLower(string(row.status)),
			manualtest.Code(row.action), strings.ToLower(manualtest.Code(remedies[row.action].recoveries...)),
		})
	}
	manualtest.KeepTable(t, "../docs/recovery.md", "stops", rows)
}
