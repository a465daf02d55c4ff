package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	return replaceFile(path, encoded, 0o600)
}

// replaceFile renames the content into place, so that nobody reads half of it.
func replaceFile(path string, content []byte, mode fs.FileMode) error {
	next, err := os.CreateTemp(filepath.Dir(path), ".next-")
	if err != nil {
		return err
	}
	_, err = next.Write(content)
	if err = errors.Join(err, next.Chmod(mode), next.Close()); err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		_ = os.Remove(next.Name())
	}
	return err
}
