package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/andon/andon/internal/agent/wall"
)

// gitsIn lists the git processes that work in one of the folders, or name one, or cannot be asked.
// Only Linux says, in /proc.
func gitsIn(folders []string) (ids []string, known bool) {
	processes, err := os.ReadDir("/proc")
	if err != nil || runtime.GOOS != "linux" {
		return nil, false
	}
	for _, process := range processes {
		about := func(name string) string { return filepath.Join("/proc", process.Name(), name) }
		if name, _ := os.ReadFile(about("comm")); !strings.HasPrefix(string(name), "git") {
			continue
		}
		dir, err := os.Readlink(about("cwd"))
		arguments, _ := os.ReadFile(about("cmdline"))
		environ, _ := os.ReadFile(about("environ"))
		named := string(arguments)
		for variable := range strings.SplitSeq(string(environ), "\x00") {
			if strings.HasPrefix(variable, "GIT_") {
				named += variable
			}
		}
		// One that has exited has no arguments left.
		hidden := errors.Is(err, fs.ErrPermission) && len(arguments) > 0
		if hidden || slices.ContainsFunc(folders, func(folder string) bool {
			return err == nil && wall.Within(dir, folder) || strings.Contains(named, folder)
		}) {
			ids = append(ids, process.Name())
		}
	}
	return ids, true
}
