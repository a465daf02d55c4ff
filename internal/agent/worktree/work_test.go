//go:build unix

package worktree_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTakingChangesBackSparesTheWorkOfOthers(t *testing.T) {
	each(t, func(f *fixture) {
		// marked returns the files that are left after a run's own change, and whatever else happened, was taken back.
		marked := func(piece string, meanwhile func()) string {
			r := f.enter(piece)
			restore, err := r.Mark(f.Context())
			require.NoError(f, err)
			r.program("touch report")
			meanwhile()
			require.NoError(f, restore(f.Context()))
			r.leave()
			return f.person(piece, "echo *")
		}
		require.Equal(f, "file", marked("card_alone", func() {}))

		require.Equal(f, "draft file kept report", marked("card_joined", func() { f.run("card_joined", "commit kept; touch draft") }))
		require.Equal(f, "kept file", f.history("andon/card_joined"))

		earlier := f.enter("card_joining")
		require.Equal(f, "draft file report", marked("card_joining", func() { earlier.program("touch draft") }))
		earlier.leave()

		require.Equal(f, "file mine report", marked("card_person", func() { f.person("card_person", "echo mine >file; commit mine") }))
	}, defaultWall, contained)
}

func TestTheHeadOfARunMustBeWhatItHandsOver(t *testing.T) {
	each(t, func(f *fixture) {
		for i, c := range []struct {
			script    string
			continues bool
		}{
			{"git checkout -qb more; commit b", true},
			{"git branch -m renamed; commit b", true},
			{"git reset -q --hard main; commit b", true},
			{"git checkout -qb afresh main; commit b", false},
			{"git checkout -q --detach main", false},
		} {
			piece := fmt.Sprint("card_", i)
			r := f.enter(piece)
			r.program("commit a; " + c.script)
			head, err := r.Head(f.Context())
			r.leave()
			require.Equal(f, c.continues, err == nil, "%s: %v", c.script, err)
			require.Equal(f, c.continues, head == r.Tip(), c.script)
		}
	}, contained)
}
