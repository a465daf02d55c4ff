//go:build !linux

package wall

import (
	"errors"
	"fmt"
	"net"
	"os/exec"
	"runtime"

	"github.com/andon/andon/internal/base/procgroup"
)

const canSubstitute = false

// Main has something to do on Linux only.
func Main() {}

func findTool(contain bool) (string, error) {
	switch {
	case contain:
		return "", errors.New("programs can be contained on Linux only")
	case runtime.GOOS == "darwin":
		return exec.LookPath("/usr/bin/sandbox-exec")
	default:
		return "", fmt.Errorf("there is no wall for %s", runtime.GOOS)
	}
}

func (w *Wall) start(cmd *exec.Cmd, paths Paths, _ []int) (*procgroup.Group, []net.Listener, error) {
	files, err := w.defaultLayout(cmd, paths)
	if err != nil {
		return nil, nil, err
	}
	w.enclose(cmd, files)
	group, err := procgroup.Start(cmd)
	return group, nil, err
}

func (w *Wall) enclose(cmd *exec.Cmd, files layout) { prepend(cmd, w.tool, sandboxArguments(files)...) }
