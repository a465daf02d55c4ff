package toolcall

import (
	"regexp"
	"slices"
	"sync"

	"github.com/andon/andon/internal/spec/shell"
)

var (
	// much matches a whole workspace or store of an agent's, whatever a search finds, and a database.
	much = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\.|/tmp|\./\.claude/worktrees/[^/]*|~/.*/(plans|memory|memories))(/[*?.]+)?$|\*\*|\.(db|sqlite3?)$`)
	})
	// litter matches what tools leave behind, and nobody misses.
	litter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(/__pycache__|/\.pytest_cache|/\.DS_Store|\.(pyc|orig|rej|tmp|log))(/|$)|^/tmp/[^/]*\.db$`)
	})
)

// sweeps reports whether a call removes much at once, or changes files that may include git's own.
func (c Call) sweeps() bool {
	return slices.Contains(c.Changes, "./**") || slices.ContainsFunc(c.Steps, func(step shell.Step) bool {
		return step.Name == "rm" && slices.ContainsFunc(step.Paths, func(file string) bool {
			return much().MatchString(file) && !litter().MatchString(file)
		})
	})
}
