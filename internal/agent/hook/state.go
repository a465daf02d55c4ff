package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/andon/andon/internal/base/atomicfile"
)

func load[T any](path string, into *T) error {
	encoded, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(encoded, into) != nil {
		return fmt.Errorf("%s is damaged; start a new conversation", path)
	}
	return err
}

func save[T any](path string, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, encoded, 0o600)
}

// sharedDir is where the calls of a worker's run keep their state. The worker removes it with the run.
func sharedDir(credentialFile string) string {
	return filepath.Join(filepath.Dir(credentialFile), "hook")
}

// WasCalled reports whether the hook has had an event in the worker's run whose credential is in this file.
func WasCalled(credentialFile string) bool {
	_, err := os.Lstat(sharedDir(credentialFile))
	return err == nil
}

// SaveToken keeps a worker's token for one server and factory, out of the settings that a team
// shares. Settings that name another server do not get it.
func SaveToken(stateDir, server, factory, token string) (path string, err error) {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return "", err
	}
	path = tokenFile(stateDir, server, factory)
	return path, atomicfile.Write(path, []byte(token), 0o600)
}

// SavedToken returns what [SaveToken] kept, or "", and its file.
func SavedToken(stateDir, server, factory string) (token, path string, err error) {
	path = tokenFile(stateDir, server, factory)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(content), path, err
}

func tokenFile(stateDir, server, factory string) string {
	return filepath.Join(stateDir, fileName(server, factory)+".token")
}
