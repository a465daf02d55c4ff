package view_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func TestNothingInAGrantsPatternCanHideOrStartALine(t *testing.T) {
	t.Parallel()
	text := view.Grants([]client.Grant{{Description: "Bash that runs `mark 'a\n  for\tnobody\x1b[2K\u202e'`"}})
	require.Contains(t, text, "`mark 'a\\n  for\\tnobody\\u001b[2K\\u202e'`\n")
}

func TestAHeldConnectionIsOfferedAGrantThatOutlastsItsRun(t *testing.T) {
	t.Parallel()
	for action, command := range map[string]string{"connect": "grant create run_1 --scope order ", "Bash": "grant create run_1 #"} {
		run := client.Run{ID: "run_1", Grantable: true, HeldProposal: &client.Proposal{Action: action}, OpenRecoveries: []client.Recovery{client.RecoveryApprove}}
		require.Contains(t, view.Waiting(run), command)
	}
}
