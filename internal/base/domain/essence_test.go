package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/andon/andon/internal/base/domain"
)

func TestFailuresAreAlikeIfOnlyTheirParticularsDiffer(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		first, second string
		alike         bool
	}{
		{"Limit reached, resets 3pm (UTC)", "Limit reached, resets 11am (UTC)", true},
		{"Try again on Monday, in 2 hours", "Try again on Friday, in 40 minutes", true},
		{"Overloaded (request id: abc)", "Overloaded (request id: xyz)", true},
		{"cannot open /work/a/go.mod", "cannot open /work/b/go.mod", true},
		{"Add a flag: not logged in", "Fix (the) parser: not logged in", true},
		{"Not logged in" + domain.OutputHeading + "one", "Not logged in" + domain.OutputHeading + "another", true},
		{"API error: 401", "API error: 529", false},
		{"exit status 1", "exit status 137", false},
		{"the disk is full", "no such table", false},
		{"磁盘已满", "找不到表", false},
	} {
		first := domain.Failure{Code: domain.CodeRuntimeError, Message: test.first}.Essence("Add a flag")
		second := domain.Failure{Code: domain.CodeRuntimeError, Message: test.second}.Essence("Fix (the) parser")
		assert.Equal(t, test.alike, first == second, "%q and %q", first, second)
	}
}
