//go:build !unix

package local

import (
	"io/fs"
	"os/user"
)

// mayEnter does not read access lists, so it cannot rule anybody out.
func mayEnter(*user.User, fs.FileInfo) bool { return true }

// isPrivate trusts the temporary folder, which is each user's own there.
func isPrivate(fs.FileInfo) bool { return true }
