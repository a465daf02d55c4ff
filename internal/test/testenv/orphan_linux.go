package testenv

import (
	"os/exec"
	"syscall"
)

// signalOnParentDeath keeps cmd from outliving a test process that is killed.
func signalOnParentDeath(cmd *exec.Cmd, signal syscall.Signal) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = signal
}
