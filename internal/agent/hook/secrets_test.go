package hook_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/secret/secrettest"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAToolsErrorDoesNotRepeatTheSecretOfItsCall(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, a *agent) {
		password := secrettest.Password()
		command := "ls --password " + password
		require.Empty(t, a.send(before(command)))
		require.Empty(t, a.send(bash("PostToolUseFailure", command, `"error": "Nobody has `+password+`"`)))

		attempt := Must(client.Collect(a.Attempts(t.Context(), a.runs()[0].ID)))(t)[0]
		record := string(attempt.Proposal.Arguments) + string(attempt.Permit.Receipts[0].Result)
		require.Contains(t, record, "Nobody has [secret:")
		require.NotContains(t, record, password)
	})
}
