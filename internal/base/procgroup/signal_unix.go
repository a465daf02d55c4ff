//go:build unix

package procgroup

import "syscall"

// These fail only when nothing is left to signal.

func (g *Group) terminate() { _ = syscall.Kill(-g.pid, syscall.SIGTERM) }
func (g *Group) kill()      { _ = syscall.Kill(-g.pid, syscall.SIGKILL) }
