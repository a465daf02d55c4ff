package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/internal/agent/wall"
)

// Paths returns what the wall must show, protect and hide for a program in the worktree.
func (t *Worktree) Paths() wall.Paths {
	r := t.repository
	paths := wall.Paths{Write: []string{t.Dir, t.privateDir()}, Substitute: map[string]string{}}
	if r.wall.Substitutes() {
		paths.Substitute[t.pointerFile()] = t.innerPointer()
	} else {
		paths.Read = append(paths.Read, t.pointerFile())
	}
	var included []string
	for _, s := range t.settings {
		if s.local() && s.is("include.path", "includeif.path") {
			included = append(included, resolve(filepath.Dir(s.file), r.expandHome(s.value)))
		}
	}
	if hooks := t.personsHooks(); t.settings.last("core.hookspath").value != "" && isDir(hooks) && !wall.Within(r.checkout, hooks) {
		paths.Read = append(paths.Read, hooks)
	}
	if !r.wall.Contains() {
		paths.Hide = []string{r.privateHome()}
		paths.Read = slices.Concat(paths.Read, included, []string{r.common, r.home(), filepath.Join(r.checkout, ".git")})
		return paths
	}

	// The checkout is shown if it lies in a system's folder, or if the person asks for it.
	paths.Hide = slices.Concat(included, envFiles(r.checkout), envFiles(filepath.Dir(r.common)), []string{r.common, r.home()})
	paths.Read = slices.Concat(paths.Read, r.borrowed, []string{r.objects(), t.largeFiles(), t.personsSubmodules()})
	for _, config := range t.submoduleSettings() {
		paths.Substitute[config] = t.blankFile()
	}
	return paths
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// envFiles lists the .env files at the top of a checkout. A folder of such a name holds Python's packages.
func envFiles(checkout string) (files []string) {
	entries, _ := os.ReadDir(checkout)
	for _, entry := range entries {
		if path := filepath.Join(checkout, entry.Name()); strings.HasPrefix(entry.Name(), ".env") && !isDir(path) {
			files = append(files, path)
		}
	}
	return files
}

// alternates adds to found the object folders from which one borrows, directly or not.
func alternates(objects string, found []string) []string {
	list, _ := os.ReadFile(filepath.Join(objects, "info", "alternates"))
	for line := range strings.Lines(string(list)) {
		line = strings.TrimSpace(line)
		if dir := resolve(objects, line); line != "" && line[0] != '#' && !slices.Contains(found, dir) {
			found = alternates(dir, append(found, dir))
		}
	}
	return found
}
