//go:build !unix

package testenv

import "syscall"

// unprivileged keeps the current account, since there is no root here.
func unprivileged(...string) (syscall.SysProcAttr, error) { return syscall.SysProcAttr{}, nil }
