package policy_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/policy"
)

func TestAPathIsAmongPlacesOnlyIfItSurelyIs(t *testing.T) {
	t.Parallel()
	p := withRules(t, `allow: arguments.file.among([".", "~/a/*/b", "/tmp", "!.git", "!*.key", "./.git/notes"])`)
	for want, files := range map[policy.Verdict][]string{
		policy.Allow: {".", "./a", "./.gitignore", "./*", "./[id]", "~/a/x/b/c", "/tmp/a", "./.git/notes/a"},
		policy.Deny:  {"", "?", "?/tmp", "/tmp2", "/a/tmp", "/TMP", "/t*p", "~/a/b", "./a/.git/b", "./.GIT", "./.g*", "./*.git*", "./.[g]it", "/tmp/*.key", "./.git/n*"},
	} {
		for _, file := range files {
			require.Equal(t, want, p.Judge(propose(t, "a", fmt.Sprintf(`{"file": %q}`, file)), policy.Situation{}).Verdict, file)
		}
	}
}
