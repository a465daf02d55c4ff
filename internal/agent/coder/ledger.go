package coder

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// maxLedgerEntries bounds the look through a folder that the agent can fill.
const maxLedgerEntries = 10_000

// ledger is the session files in which an agent and its helpers note each model call as it ends.
type ledger struct {
	// folder holds them, at any depth.
	folder string
	// read returns the call that a line tells of, or no ID.
	read func(line []byte) (id string, used Usage)
}

// catchUp counts the whole lines that have been added since the offsets in done. What it cannot read,
// the agent's own total makes up for at the end.
func (l *ledger) catchUp(home *os.Root, done map[string]int64, count func(id string, used Usage)) {
	entries := 0
	_ = fs.WalkDir(unblocking{home}, l.folder, func(name string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxLedgerEntries {
			return fs.SkipAll
		}
		if err == nil && entry.Type().IsRegular() && path.Ext(name) == ".jsonl" {
			added := readFrom(home, name, done[name])
			if end := bytes.LastIndexByte(added, '\n'); end >= 0 || len(added) < maxEventBytes {
				added = added[:end+1]
			}
			done[name] += int64(len(added))
			for line := range bytes.Lines(added) {
				if id, used := l.read(line); id != "" {
					count(id, used)
				}
			}
		}
		return nil
	})
}

func readFrom(home *os.Root, name string, offset int64) []byte {
	file, err := unblocking{home}.open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	added, _ := io.ReadAll(io.NewSectionReader(file, offset, maxEventBytes))
	return added
}

// unblocking opens files without waiting on a pipe that has been put in the place of one.
type unblocking struct{ root *os.Root }

func (u unblocking) open(name string) (*os.File, error) {
	return u.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (u unblocking) Open(name string) (fs.File, error) { return u.open(name) }
