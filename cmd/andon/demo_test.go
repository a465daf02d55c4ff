//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func requireEmpty(t *testing.T, dir string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestTheDemoPlaysThroughAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	u, temp := newUser(t), t.TempDir()
	u.env = []string{"TMPDIR=" + temp, "PATH=", "ANDON_QUEUE=not-the-demos"}
	story := u.run("demo", "--once")

	for _, line := range []string{
		"the demo plays the person",
		"the specialist for failed checks chose RETRY",
		"the limit was reached",
		"the factory's supervisor chose REROUTE to repair/clean",
		"the demo answers: Use march-west-final.csv.",
		"the demo chose WAIT",
		"the factory's supervisor chose REPLAN",
		"march-north 1540, march-south 2560, march-west 1075",
		"a scan alert",
		"The queue clerk is held, since a quota is spent",
		"All 6 letters went out, for one inbox entry and no decision.",
		`holds pay {"amount":740,"invoice":"INV-201","to":"Quill Print"}`,
		"the demo approves that exact action",
		"It happened. The bank's books show 1 payment of INV-202.",
		"INV-201 and INV-202 paid once each",
		"a repeat refused",
	} {
		require.Contains(t, story, line)
	}
	requireEmpty(t, temp)
	requireEmpty(t, u.home)

	// Where processes can be listed, none may still have the demo's folder as its own.
	folders, err := filepath.Glob("/proc/*/cwd")
	require.NoError(t, err)
	for _, link := range folders {
		folder, _ := os.Readlink(link)
		require.NotContains(t, folder, temp)
	}
}

func TestTheDemoLeavesWorkForTheUser(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	demo := u.start("demo")
	demo.log.Await(t, "Interrupt to end the demo")
	require.NotContains(t, demo.log.String(), "ANDON_TOKEN")

	u.run("run", "clarify", demo.log.Await(t, `andon run clarify (\w+)`), "The audited one.")
	u.run(strings.Fields(demo.log.Await(t, `andon (decide \w+ drop)`))...)
	demo.log.Await(t, `(?s)The audited one.*done`)
	demo.log.Await(t, `chose DROP`)
	require.Contains(t, u.run(strings.Fields(demo.log.Await(t, `andon (run approve .*)\n`))...), "INV-301")
	demo.log.Await(t, `(?s)Interrupt to end.*the receipt is sent`)

	demo.interrupt(t)
	require.NoFileExists(t, filepath.Join(u.home, ".andon", "local-demo.json"))
}
