package procgroup

import (
	"os/exec"
	"strconv"
	"syscall"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Windows has no signal that asks a tree of console programs to exit.
func (g *Group) terminate() { g.kill() }

func (g *Group) kill() {
	if !g.hasExited() { // Its ID may already be another process's.
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(g.pid)).Run()
	}
}

// Detach keeps a console's interrupt from a command that must run to its end.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = attributes() }
