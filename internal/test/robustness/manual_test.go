package robustness

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachGuaranteeNamesATestThatExists(t *testing.T) {
	t.Parallel()
	project, exists := os.DirFS("../../.."), map[string]bool{}
	declaration := regexp.MustCompile(`(?m)^func (\w+)\(`)
	require.NoError(t, fs.WalkDir(project, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git" || entry.Name() == ".venv"):
			return fs.SkipDir
		case !strings.HasSuffix(path, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(project, path)
		for _, found := range declaration.FindAllSubmatch(source, -1) {
			exists[string(found[1])] = true
		}
		return err
	}))

	page, err := fs.ReadFile(project, "docs/guarantees.md")
	require.NoError(t, err)
	named := regexp.MustCompile(`\b(Test|Fuzz)[A-Z]\w+`).FindAllString(string(page), -1)
	require.NotEmpty(t, named)
	for _, name := range named {
		require.True(t, exists[name], "%s is not a test", name)
	}
}
