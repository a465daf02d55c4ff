// Package starter holds the files with which a new user begins.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

//go:embed files
var files embed.FS

// Template is a factory and some work for it, which run as they are.
type Template struct {
	// Factory and Queue are the names that its files use.
	Factory, Queue string
	// AsksApproval is set if its order waits for a person.
	AsksApproval bool
	// UsesAgent is set if a coding agent does its work, and not a script that comes with it.
	UsesAgent bool
}

// Default is the name of the template for a user who chooses none.
const Default = "starter"

// Templates returns the templates by name.
func Templates() map[string]Template {
	return map[string]Template{
		Default:    {Factory: "starter", Queue: "writer"},
		"coding":   {Factory: "coding", Queue: "coder", UsesAgent: true},
		"payments": {Factory: "payments", Queue: "payer", AsksApproval: true},
	}
}

// NextSteps returns the commands that take a user from the files to finished work, one on each line.
func (t Template) NextSteps() []string {
	steps := []string{"andon serve                       # in a terminal of its own", "andon apply factory.yaml"}
	worker := fmt.Sprintf("andon worker --factory %s --queue %s", t.Factory, t.Queue)
	if t.UsesAgent {
		return append(steps,
			"andon order tickets.csv --factory "+t.Factory+"    # put your own tickets there first",
			worker+" --agent claude --worktree . --concurrency 10",
			"    # in another; or codex, or gemini. --worktree names your git repository.",
			"andon status                      # what is done, what it cost and what needs you",
			"andon order diff ORDER",
			"andon order land ORDER",
		)
	}
	steps = append(steps, worker+" -- ./worker.sh    # in another", "andon order order.yaml --wait")
	if t.AsksApproval {
		steps = append(steps, "andon inbox                       # in another: it prints the command that approves the payment")
	}
	return steps
}

// Write creates the files in dir and returns their names. If any exists, it writes none.
func (t Template) Write(dir string) ([]string, error) {
	entries, err := files.ReadDir(path.Join("files", t.Factory))
	if err != nil {
		return nil, err
	}
	var names, existing []string
	for _, entry := range entries {
		names = append(names, entry.Name())
		if _, err := os.Lstat(filepath.Join(dir, entry.Name())); err == nil {
			existing = append(existing, entry.Name())
		}
	}
	if len(existing) > 0 {
		return nil, fmt.Errorf("nothing was written, because this folder already has %s; start in an empty folder", strings.Join(existing, ", "))
	}
	for _, name := range names {
		if err := t.create(dir, name); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (t Template) create(dir, name string) error {
	content, err := files.ReadFile(path.Join("files", t.Factory, name))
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
