package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/andon/andon/bench/internal/api"
	"github.com/andon/andon/bench/internal/measure"
)

// hookProcess times "andon hook" from start to exit, under the starter policy for coding agents.
// Its peers ask for the server's health, which is the least that a request can do, and make the
// same proposal that the hook makes.
func hookProcess(ctx context.Context, t *trial) ([]measure.Line, error) {
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.applyCodingFactory(ctx, server); err != nil {
		return nil, err
	}
	minimal, err := t.Build(ctx, "onerequest")
	if err != nil {
		return nil, err
	}
	url, description, calls := "http://"+server.Address, kilobyte(), 0
	arguments := func() string {
		return fmt.Sprintf(`{"command":"go test ./pkg%d","description":%q}`, calls, description)
	}
	lease, err := api.Post[api.Lease](ctx, server.conn, "/api/v1/agent/runs", server.worker,
		fmt.Appendf(nil, `{"factory":"coding","policy":"coding","task":"Test","workspace":%q}`, t.Dir))
	if err != nil {
		return nil, err
	}

	hook := t.processes("andon hook", "", func(ctx context.Context) *exec.Cmd {
		calls++
		cmd := server.Command(ctx, "hook", "claude", "--server", url, "--token", server.worker)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(
			`{"hook_event_name":"PreToolUse","session_id":"one","cwd":%q,"tool_name":"Bash","tool_use_id":"%d","tool_input":%s}`, t.Dir, calls, arguments()))
		return cmd
	})
	hook.Check = func(ctx context.Context) error {
		runs, err := api.Ask[api.Page](ctx, server.conn, server.Owner, `{ it: runs { nodes { id } } }`, "{}")
		if err := expect("runs", 2, len(runs.Nodes), err); err != nil {
			return err
		}
		attempts, _, err := server.conn.Attempts(ctx, server.Owner, runs.Nodes[1].ID)
		if err == nil {
			_, err = server.Verify(ctx, runs.Nodes[1].ID)
		}
		return expect("stored attempts", calls, attempts, err)
	}
	health := t.processes("a GET of /healthz", `"ok"`, func(ctx context.Context) *exec.Cmd { return exec.CommandContext(ctx, minimal, "GET", url+"/healthz") })
	proposals := 0
	proposal := t.processes("the same proposal", `"PERMITTED"`, func(ctx context.Context) *exec.Cmd {
		proposals++
		cmd := exec.CommandContext(ctx, minimal, "POST", url+"/api/v1/agent/attempts")
		cmd.Env = []string{"TOKEN=" + lease.Credential}
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"claim":true,"observation":{"data":{"cwd":%q}},"proposal":{"action":"Bash","arguments":%s}}`,
			t.Dir, strings.Replace(arguments(), "./pkg", fmt.Sprint("./other", proposals, "/pkg"), 1)))
		return cmd
	})

	series, err := t.compare(ctx, server, hook, health, proposal)
	if err != nil {
		return nil, err
	}
	return []measure.Line{
		measure.Ratio("andon hook, whole process", measure.Latency(), series[0], series[1], measure.AtMost(5)),
		measure.Ratio("", measure.Latency(), series[0], series[2], measure.AtMost(5)),
	}, nil
}

func (t *trial) applyCodingFactory(ctx context.Context, server *deployment) error {
	if out, err := server.Command(ctx, "init", "--template", "coding").CombinedOutput(); err != nil {
		return fmt.Errorf("andon init: %w: %s", err, out)
	}
	coding, err := os.ReadFile(filepath.Join(t.Dir, "factory.yaml"))
	if err != nil {
		return err
	}
	return server.conn.Apply(ctx, server.Owner, string(coding))
}

// processes runs a program again and again. Its output must hold want, or be empty if that is,
// since a hook allows a call by saying nothing.
func (t *trial) processes(name, want string, command func(context.Context) *exec.Cmd) measure.Contender {
	return measure.Contender{Name: name, Turn: func(ctx context.Context) (measure.Sample, error) {
		return measure.Load(ctx, 1, measure.For(t.turn/2), func(int) error {
			out, err := command(ctx).CombinedOutput()
			if err == nil && (!strings.Contains(string(out), want) || want == "" && len(out) > 0) {
				err = fmt.Errorf("unexpected output: %s", out)
			}
			return err
		})
	}}
}
