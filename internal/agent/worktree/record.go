package worktree

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/andon/andon/internal/base/atomicfile"
)

// origin is what a worktree was made from.
type origin string

const (
	fromHead   origin = "HEAD"
	fromBranch origin = "branch"
)

// position is where one side of a worktree stands.
type position struct {
	// Tip is the commit of the piece's branch.
	Tip string
	// Head is the ref that is checked out, or HEAD if none is, and Commit is its commit.
	Head, Commit string
}

// record is what the worker knew when the two sides last agreed, by which it tells whose a change is.
type record struct {
	Outer, Inner position
	// Index is the stamp of the outer index, and Staged is the tree that it held.
	Index, Staged string
	// Persons is the last commit that a person gave the piece.
	Persons string
	// Settings and Files have the digest of each setting and file that was copied in.
	Settings, Files map[string]string
	// PackedRefs is the stamp of the private packed-refs file.
	PackedRefs string
	// Base is where the piece's own change starts. Until its branch has all of its dependencies, Joining is set instead.
	Base    string
	Joining bool
	// Made is set from when a worktree is added until it is ready.
	Made origin
	// Entered is set until the worktree is sealed.
	Entered bool
	// Shared is set from when runs overlap until one enters alone.
	Shared bool
	// Contained is set while the private settings must hold no credential.
	Contained bool

	// stored is what the file holds.
	stored string
}

func readRecord(path string) (record, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, nil
	} else if err != nil {
		return record{}, err
	}
	last := record{stored: string(content)}
	if err := json.Unmarshal(content, &last); err != nil {
		return record{}, fmt.Errorf("%s is damaged; delete it: %w", path, err)
	}
	return last, nil
}

func (t *Worktree) save() error {
	content, err := json.Marshal(t.record)
	if err != nil || string(content) == t.record.stored {
		return err
	}
	if err := atomicfile.Write(t.recordFile(), content, 0o600); err != nil {
		return err
	}
	t.record.stored = string(content)
	return nil
}

// stamp tells one version of a file from the next, given what Stat returned.
func stamp(info fs.FileInfo, err error) string {
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// writeIfChanged writes one of the worker's own files. Another run may have the old one mounted.
func writeIfChanged(path, content string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == content {
		return nil
	}
	return atomicfile.Write(path, []byte(content), 0o644)
}
