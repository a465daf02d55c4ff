package browser

import "syscall"

// attributes has Chromium killed if this process dies. Left to shut down, it would run on with no request held.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
