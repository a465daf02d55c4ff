package wall

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// FindTrusted finds a program that is to run outside the wall. A program inside may have put one of
// that name on the PATH, so it prefers one that this user cannot replace, and takes none from the working folder.
func FindTrusted(name string) (string, error) {
	workspace, _ := workspaceOf(&exec.Cmd{})
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	var found []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil && filepath.IsAbs(dir) && (!Within(path, workspace) || Within(home, workspace) || workspace == root) {
			found = append(found, path)
		}
	}
	if i := slices.IndexFunc(found, func(path string) bool { return !Within(path, home) && !mayReplace(path) }); i >= 0 {
		return found[i], nil
	} else if len(found) > 0 {
		return found[0], nil
	}
	return "", fmt.Errorf("%s is not on the PATH, outside the working folder", name)
}

// mayReplace reports whether this user can change a file or a folder above it. Root can change all, and so tells nothing.
func mayReplace(path string) bool {
	for ; os.Geteuid() != 0 && path != filepath.Dir(path); path = filepath.Dir(path) {
		if mayWrite(path) {
			return true
		}
	}
	return false
}
