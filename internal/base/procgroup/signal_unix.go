//go:build unix

package procgroup

import (
	"os/exec"
	"syscall"
)

// These fail only when nothing is left to signal.

func (g *Group) terminate() {
	// Ending the outer program would kill the inner one without warning.
	if g.inner == 0 || g.hasExited() || syscall.Kill(-g.inner, syscall.SIGTERM) != nil {
		_ = syscall.Kill(-g.pid, syscall.SIGTERM)
	}
}

func (g *Group) kill() { _ = syscall.Kill(-g.pid, syscall.SIGKILL) }

// Detach keeps a terminal's interrupt from a command that must run to its end, even if this process does not.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
