// Package architecture_test holds the source to the table of packages in docs/architecture.md.
package architecture_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/andon/andon/"

func TestImportsPointDownTheTable(t *testing.T) {
	t.Parallel()
	root := os.DirFS("../..")
	table := readTable(t, root)
	for _, name := range table {
		_, err := fs.Stat(root, name)
		require.NoError(t, err, "the table names a package that is gone")
	}
	for importer, imported := range readImports(t, root) {
		if assert.NotEqual(t, -1, table.place(importer), "add %s to the table in docs/architecture.md", importer) {
			for _, name := range imported {
				assert.False(t, supportsTests(name), "%s imports %s, which is for tests", importer, name)
				assert.GreaterOrEqual(t, table.place(name), table.place(importer), "%s imports %s, which the table does not name after it", importer, name)
			}
		}
	}
}

// table lists folders from the highest.
type table []string

// place is that of the folder which holds a package, or -1.
func (folders table) place(pkg string) int {
	return slices.IndexFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

// readTable takes names such as `server` and `internal/{work,gate}` from the first column.
func readTable(t *testing.T, root fs.FS) (folders table) {
	t.Helper()
	page, err := fs.ReadFile(root, "docs/architecture.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	column := strings.Join(regexp.MustCompile(`(?m)^\|[^|]+`).FindAllString(section, -1), "")
	for _, name := range regexp.MustCompile("`([\\w/]+)(?:{([\\w,]+)})?`").FindAllStringSubmatch(column, -1) {
		for ending := range strings.SplitSeq(name[2], ",") {
			folders = append(folders, name[1]+ending)
		}
	}
	return folders
}

// readImports gives, for each package of the product, those of this module that it imports on any system.
func readImports(t *testing.T, root fs.FS) map[string][]string {
	t.Helper()
	imports := map[string][]string{}
	require.NoError(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (supportsTests(name) || isForeign(root, name)):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			pkg := path.Dir(name)
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours && !slices.Contains(imports[pkg], imported) {
				imports[pkg] = append(imports[pkg], imported)
			}
		}
		return nil
	}))
	require.NotEmpty(t, imports)
	return imports
}

func supportsTests(pkg string) bool {
	return strings.HasSuffix(pkg, "test") || pkg == "internal/testenv"
}

// isForeign reports whether a folder holds no package of this module.
func isForeign(root fs.FS, folder string) bool {
	_, err := fs.Stat(root, folder+"/go.mod")
	base := path.Base(folder)
	return err == nil || base[0] == '.' || base == "testdata" || base == "node_modules"
}
