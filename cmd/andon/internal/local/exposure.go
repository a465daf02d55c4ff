package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
)

// Exposure says whether the programs of a worker that runs as some user could read a data folder,
// and with it the owner's token and the signing key. No name means this process's user.
func Exposure(dir, username string) (detail string, exposed bool, err error) {
	self, err := user.Current()
	worker := self
	if username != "" && err == nil {
		worker, err = user.Lookup(username)
	}
	if err != nil {
		return "", false, err
	}
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		exposed = worker.Uid == self.Uid || worker.Uid == rootID // The server will make it private.
	case err != nil:
		return "", false, err
	default:
		exposed = mayEnter(worker, info)
	}
	if !exposed {
		return fmt.Sprintf("%s cannot read %s", worker.Username, dir), false, nil
	}
	return fmt.Sprintf("an agent that runs as %s can read %s, and so act as an owner; "+
		"keep the folder private to the server's user, run workers as another, and check with --worker-user", worker.Username, dir), true, nil
}

const rootID = "0"
