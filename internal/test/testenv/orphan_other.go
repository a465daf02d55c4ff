//go:build !linux

package testenv

import (
	"os/exec"
	"syscall"
)

// signalOnParentDeath does nothing: only Linux can be asked for such a signal.
func signalOnParentDeath(*exec.Cmd, syscall.Signal) {}
