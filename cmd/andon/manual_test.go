//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/servertest"
)

// The page's commands run as they are printed, and the comments in them are their output.
func TestTheManualsFirstActionRunsAsWritten(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		require.Empty(t, os.Getenv("CI"), "curl is not installed")
		t.Skip("curl is not installed")
	}
	page, err := os.ReadFile("../../docs/first-action.md")
	require.NoError(t, err)
	var script, want strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		script.WriteString(block[1])
	}
	for _, comment := range regexp.MustCompile(`(?m)^# (.*\n)`).FindAllStringSubmatch(script.String(), -1) {
		want.WriteString(comment[1])
	}
	require.NotEmpty(t, want.String())

	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		server := servertest.Start(t, backend)
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script.String())
		shell.Dir, shell.Stderr = "../..", t.Output()
		shell.Env = append(os.Environ(), "ANDON_SERVER="+server.URL, "ANDON_TOKEN="+server.OwnerToken, "no_proxy=127.0.0.1")
		output, err := shell.Output()
		require.NoError(t, err)
		_, afterApply, _ := strings.Cut(string(output), "\n")
		require.Equal(t, want.String(), afterApply)
	})
}
