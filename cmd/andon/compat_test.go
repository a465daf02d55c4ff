package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/compat"
)

func TestReleasedCommandsHold(t *testing.T) {
	t.Parallel()
	surface := compat.Commands(rootCommand(), variable)
	for _, name := range namedVariables(t) {
		surface.Offer("$" + name)
	}
	compat.Archive("../../internal/test/compat/testdata").Hold(t, "commands.txt", surface.Text(), compat.Terms)
}

// namedVariables finds the variables that the code reads or sets by name, which no flag declares.
func namedVariables(t *testing.T) (names []string) {
	t.Helper()
	literal := regexp.MustCompile(`"(ANDON_[A-Z_]+)[="]`)
	for _, folder := range []string{".", "../../client", "../../internal", "../../server"} {
		require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "node_modules" && entry.IsDir() {
				return fs.SkipDir
			}
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, match := range literal.FindAllSubmatch(source, -1) {
				names = append(names, string(match[1]))
			}
			return err
		}))
	}
	return names
}
