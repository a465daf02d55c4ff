// Package starter holds the files with which a new user begins.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The names that the files use.
const (
	Factory = "starter"
	Queue   = "writer"
)

//go:embed files
var files embed.FS

// Write creates the files in dir and returns their names. If any exists, it writes none.
func Write(dir string) ([]string, error) {
	names := []string{"factory.yaml", "order.yaml", "worker.sh"}
	var existing []string
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			existing = append(existing, name)
		}
	}
	if len(existing) > 0 {
		return nil, fmt.Errorf("nothing was written, because this folder already has %s; start in an empty folder", strings.Join(existing, ", "))
	}
	for _, name := range names {
		if err := create(dir, name); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func create(dir, name string) error {
	content, err := files.ReadFile("files/" + name)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if filepath.Ext(name) == ".sh" {
		mode = 0o755
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
