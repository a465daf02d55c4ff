//go:build unix

package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// unprivileged hands the paths to an account that PostgreSQL agrees to run as, and
// returns the attributes of a process of that account. Only root needs another account.
func unprivileged(paths ...string) (syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return syscall.SysProcAttr{}, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		account, err = user.Lookup("nobody")
	}
	if err != nil {
		return syscall.SysProcAttr{}, fmt.Errorf("finding an account other than root: %w", err)
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return syscall.SysProcAttr{}, fmt.Errorf("reading the account %s: %w", account.Username, err)
	}
	for _, path := range paths {
		if err := os.Chown(path, uid, gid); err != nil {
			return syscall.SysProcAttr{}, err
		}
	}
	return syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
}
