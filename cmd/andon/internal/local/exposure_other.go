//go:build !unix

package local

import (
	"io/fs"
	"os/user"
)

// mayEnter does not read access lists, so it cannot rule anybody out.
func mayEnter(*user.User, fs.FileInfo) bool { return true }
