package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/storage/evidence"
)

const journalFormat = 1

// terms are all that must be the same for two rows to belong in one report. Suite and Prompts are digests.
type terms struct {
	Format  int                       `json:"format"`
	Mode    score.Mode                `json:"mode"`
	Suite   string                    `json:"suite"`
	Prompts string                    `json:"prompts"`
	Models  map[string]score.Settings `json:"models"`
}

// difference words how the terms of a file differ from these, or returns "".
func (t terms) difference(file terms) string {
	models := slices.Sorted(maps.Keys(file.Models))
	switch {
	case file.Format != t.Format:
		return "another version of Andon"
	case file.Mode != t.Mode:
		return string(file.Mode) + " mode"
	case file.Suite != t.Suite:
		return "other cases"
	case file.Prompts != t.Prompts:
		return "other prompts"
	case !slices.Equal(models, slices.Sorted(maps.Keys(t.Models))):
		return "other models (" + strings.Join(models, ", ") + ")"
	case evidence.DigestJSON(file.Models) != evidence.DigestJSON(t.Models):
		return "other settings of a model or its provider"
	}
	return ""
}

// entry is one line of a journal. The first has the terms, and each later one has one of the rest.
type entry struct {
	Terms   *terms         `json:"evaluation,omitempty"`
	Charge  domain.Money   `json:"charge,omitempty"`
	Capture *score.Capture `json:"capture,omitempty"`
	Row     *score.Row     `json:"row,omitempty"`
}

type rowKey struct {
	score.Key
	repetition int
}

// journal is the file from which an evaluation is resumed, and what it holds.
type journal struct {
	path      string
	temporary bool
	lock      *flock.Flock

	mu       sync.Mutex
	file     *os.File
	rows     map[rowKey]*score.Row
	captures map[score.Key]*score.Capture
	charged  domain.Money
	// forgotten is what each model used on rows and captures that were then left to be asked again.
	forgotten map[string]score.Usage
}

// openJournal continues the file at path, or starts it. With no path it starts a temporary one.
func openJournal(path string, want terms) (_ *journal, err error) {
	j := &journal{temporary: path == "", rows: map[rowKey]*score.Row{}, captures: map[score.Key]*score.Capture{}, forgotten: map[string]score.Usage{}}
	if j.temporary {
		j.file, err = os.CreateTemp("", "andon-evaluation-*.jsonl")
	} else {
		j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep the rows: %w", err)
	}
	j.path, j.lock = j.file.Name(), flock.New(j.file.Name()+".lock")
	if locked, err := j.lock.TryLock(); !locked {
		return nil, errors.Join(fault.New(fault.Conflict, "another evaluation is using %s; wait for it to end", j.path), err, j.file.Close())
	}
	if err := j.load(want); err != nil {
		return nil, errors.Join(err, j.close(false))
	}
	return j, nil
}

func (j *journal) load(want terms) error {
	var content bytes.Buffer
	if _, err := content.ReadFrom(j.file); err != nil {
		return err
	}
	if content.Len() == 0 {
		return j.add(entry{Terms: &want})
	}
	whole, number := 0, 0
	for line := range bytes.Lines(content.Bytes()) {
		var read entry
		sound := bytes.HasSuffix(line, []byte("\n")) && json.Unmarshal(line, &read) == nil
		switch number++; {
		case number == 1 && (!sound || read.Terms == nil):
			return fault.New(fault.InvalidInput, "%s is not a file of an evaluation's rows; name another with --resume", j.path)
		case number == 1 && want.difference(*read.Terms) != "":
			return fault.New(fault.Conflict, "%s holds rows from %s; run it as before, or name a new file with --resume", j.path, want.difference(*read.Terms))
		case sound:
			j.take(read)
			whole += len(line)
		case bytes.HasSuffix(line, []byte("\n")):
			return fault.New(fault.InvalidInput, "line %d of %s is damaged; name a new file with --resume", number, j.path)
		}
	}
	j.forgetFailures()
	// A process that was killed may have left half a line.
	if err := j.file.Truncate(int64(whole)); err != nil {
		return err
	}
	_, err := j.file.Seek(int64(whole), io.SeekStart)
	return err
}

// forgetFailures leaves what the provider never answered to be asked again. A wrong or malformed
// answer stays, and so does a failed capture that an answered row went without.
func (j *journal) forgetFailures() {
	used := map[score.Key]bool{}
	for key, row := range j.rows {
		if row.Answered() {
			used[key.Key] = true
		} else {
			j.forgetRow(key)
		}
	}
	for key, capture := range j.captures {
		if !capture.Answered() && !used[key] {
			j.forgetCapture(key)
		}
	}
}

func (j *journal) forgetRow(key rowKey) {
	if row := j.rows[key]; row != nil {
		j.keepUsage(key.Model, row.Usage)
		delete(j.rows, key)
	}
}

func (j *journal) forgetCapture(key score.Key) {
	if capture := j.captures[key]; capture != nil {
		j.keepUsage(key.Model, capture.Usage)
		delete(j.captures, key)
	}
}

// keepUsage holds on to what a forgotten exchange used, since a call that failed may still be billed.
func (j *journal) keepUsage(model string, used score.Usage) {
	used.Add(j.forgotten[model])
	j.forgotten[model] = used
}

func (j *journal) take(e entry) {
	j.charged += e.Charge
	if e.Row != nil {
		key := rowKey{e.Row.Key, e.Row.Repetition}
		j.forgetRow(key)
		j.rows[key] = e.Row
	}
	if e.Capture != nil {
		j.forgetCapture(e.Capture.Key)
		j.captures[e.Capture.Key] = e.Capture
	}
}

func (j *journal) add(e entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.take(e)
	if err := json.NewEncoder(j.file).Encode(e); err != nil {
		return fmt.Errorf("cannot keep the rows: %w", err)
	}
	return nil
}

// close removes a temporary file, unless it is still needed.
func (j *journal) close(needed bool) error {
	err := errors.Join(j.file.Close(), j.lock.Unlock(), os.Remove(j.lock.Path()))
	if j.temporary && !needed {
		err = errors.Join(err, os.Remove(j.path))
	}
	return err
}
