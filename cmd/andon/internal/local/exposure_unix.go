//go:build unix

package local

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"slices"
	"syscall"
)

// mayEnter goes by the folder's own mode, and errs toward yes.
func mayEnter(who *user.User, dir fs.FileInfo) bool {
	const byGroup, byOthers = 0o010, 0o001
	owner, ok := dir.Sys().(*syscall.Stat_t)
	if !ok || who.Uid == rootID || who.Uid == fmt.Sprint(owner.Uid) || dir.Mode()&byOthers != 0 {
		return true
	}
	groups, err := who.GroupIds()
	return dir.Mode()&byGroup != 0 && (err != nil || slices.Contains(groups, fmt.Sprint(owner.Gid)))
}

// isPrivate reports whether a folder is this user's, and closed to others.
func isPrivate(dir fs.FileInfo) bool {
	owner, ok := dir.Sys().(*syscall.Stat_t)
	return ok && int(owner.Uid) == os.Getuid() && dir.Mode().Perm()&0o077 == 0
}
