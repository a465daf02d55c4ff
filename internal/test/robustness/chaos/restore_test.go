//go:build unix

package chaos

import (
	"encoding/json"
	"os/exec"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// declareRestore does what an owner does after a restore, under load. No row is taken away, so all that was acknowledged must still be there.
var declareRestore = fault{"declare a restore, and resume", func(c *cluster, _ *proxy) func() {
	t, ctx := c.t, c.t.Context()
	resume := func(flags ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, Must(binary())(t), append([]string{"resume", "--json", "--data", c.replicas[0].folder, "--database-url", c.postgres.URL}, flags...)...)
		cmd.Env = []string{}
		return cmd
	}
	var witness client.StartedRun
	await(t, "a run to start", func() bool {
		var err error
		witness, err = c.replicas[0].api.StartRun(ctx, client.RunStartInput{Factory: office, Policy: "errands", Task: "Outlast a restore"})
		return err == nil
	})

	c.restores++
	output, err := resume("--restored").Output() // It exits with 1, since it resumes nothing.
	var review struct{ Code string }
	require.NoError(t, json.Unmarshal(output, &review), "%v", err)
	for _, r := range c.replicas {
		_, err := r.api.WithToken(witness.Credential).Propose(ctx, client.Action{Name: "build"}, client.ProposeOptions{Claim: true})
		require.True(t, client.Temporary(err), "a held database answered a proposal with %v", err)
	}
	return func() {
		output, err := resume("--confirm", review.Code).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}}
