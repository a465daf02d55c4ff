package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheManualsScenarioPrintsWhatThePageShows(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/simulation.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```\\s*```text\n(.*?)```").FindStringSubmatch(string(page))

	var output strings.Builder
	cmd := rootCommand()
	cmd.SetArgs([]string{"simulate", "internal/starter/files/starter/factory.yaml", "-"})
	cmd.SetIn(strings.NewReader(blocks[1]))
	cmd.SetOut(&output)
	require.NoError(t, cmd.ExecuteContext(t.Context()))
	require.Equal(t, blocks[2], output.String())
}
