//go:build mutants

package robustness

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/invariant"
)

// edit replaces text that occurs once in a file.
type edit struct{ file, old, replacement string }

var mutants = map[string]struct {
	breaks invariant.Name
	edits  []edit
}{
	"the piece's supervision": {invariant.OneDecision, []edit{
		{"supervisor/review.go", "piece.Supervision != nil || piece.Held", "piece.Held"},
		{"supervisor/review.go", "piece.Supervision = nil", "piece.Supervision = &domain.Supervision{}"}, // What follows a decision expects one.
		// The index would refuse the second decision before the checker could see it.
		{"ent/migrations/sqlite/00001_initial.sql", "UNIQUE INDEX `one_open_decision_per_piece`", "INDEX `one_open_decision_per_piece`"},
	}},
	"the permit's condition": {invariant.ClaimedOnce, []edit{
		{"internal/engine/gate/permit.go", "case permit.Status == domain.PermitClaimed:", "case false:"},
	}},
	"a standing grant's count": {invariant.WithinGrant, []edit{
		{"internal/engine/grant/grant.go", "case g.MaxUses > 0 && g.Uses >= g.MaxUses:", "case false:"},
		{"internal/engine/grant/grant.go", "sql.FieldsLT(entgrant.FieldUses, entgrant.FieldMaxUses)", "entgrant.MaxUsesGT(0)"},
	}},
	"a total's limit": {invariant.WithinTotal, []edit{
		{"internal/engine/gate/terms.go", "case !quote.Passes():", "case true:"},
	}},
	"a budget's count of steps": {invariant.WithinBudget, []edit{
		{"internal/engine/budget/budget.go", "case need >= ToTakeStep && a.Steps != nil && spent.Steps >= *a.Steps:", "case false:"},
	}},
	"a quorum's count": {invariant.QuorumMet, []edit{
		{"recovery/approvers.go", "if missing == 0 {", "if true {"},
		{"internal/engine/gate/terms.go", "needed.Missing(standing) == 0", "len(standing) > 0"},
	}},
	// A worker misses what it was told, or the engine does, before the checker is asked.
	"the wait for a batch's commit": {"--- FAIL: TestNothingIsLost", []edit{
		{"internal/storage/store/batch.go", "return b.tx.commit(ctx, parts...)", "defer func() { _ = b.tx.commit(ctx, parts...) }(); return nil"},
	}},
	"the check for an unresolved dispatch": {invariant.NeverRepeated, []edit{
		{"internal/engine/work/load.go", ".Unresolved = true", ".Unresolved = false"},
	}},
}

// "make mutants" runs this, since it builds the engine once for each.
func TestTheCheckerNoticesEachSafeguardThatIsRemoved(t *testing.T) {
	t.Parallel()
	for name, mutant := range mutants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output, err := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", overlayOf(t, mutant.edits), ".",
				"-failfast", "-run", "WhateverTheSeed", "-seeds", "40", "-postgres-every", "1000").CombinedOutput()
			require.Error(t, err, "every seed passed")
			require.Contains(t, string(output), string(mutant.breaks))
		})
	}
}

// overlayOf writes edited copies of the files, and returns what has the go command build with them.
func overlayOf(t *testing.T, edits []edit) string {
	t.Helper()
	folder, replace := t.TempDir(), map[string]string{}
	for _, e := range edits {
		original, err := filepath.Abs(filepath.Join("..", "..", "..", e.file))
		require.NoError(t, err)
		text, err := os.ReadFile(cmp.Or(replace[original], original))
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(text), e.old), "%s in %s", e.old, e.file)
		replace[original] = filepath.Join(folder, filepath.Base(e.file))
		require.NoError(t, os.WriteFile(replace[original], []byte(strings.Replace(string(text), e.old, e.replacement, 1)), 0o600))
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	require.NoError(t, err)
	path := filepath.Join(folder, "overlay.json")
	require.NoError(t, os.WriteFile(path, overlay, 0o600))
	return path
}
