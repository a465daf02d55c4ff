package restore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
)

// seen is the furthest that a replica knows the record to have gone. Events are never deleted,
// so a database that lacks one of these has gone back.
type seen struct {
	// Events are the last ones that a look found, and the end of each commit of the replica's since.
	Events []string  `json:"events"`
	At     time.Time `json:"at"`
	// ResumedAt is the database's last resumption. A later one makes the rest void.
	ResumedAt int64 `json:"resumedAt"`
}

// seenFile keeps what was seen across a restart. It is named after the database's first event,
// so that one data folder can be used with unrelated databases.
type seenFile struct {
	folder string
	// path is empty until the database has an event.
	path  string
	saved seen
}

func (f *seenFile) locate(ctx context.Context, client *ent.Client) error {
	if f.folder == "" || f.path != "" {
		return nil
	}
	first, err := client.Event.Query().Order(ent.Asc(event.FieldID)).FirstID(ctx)
	if err == nil {
		f.path = filepath.Join(f.folder, "seen-"+first+".json")
	}
	return ent.MaskNotFound(err)
}

func (f *seenFile) load(ctx context.Context, client *ent.Client) (seen, error) {
	if err := f.locate(ctx, client); err != nil || f.path == "" {
		return seen{}, err
	}
	content, err := os.ReadFile(f.path)
	if err == nil {
		err = json.Unmarshal(content, &f.saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return seen{}, fmt.Errorf("read %s: %w; delete it if you are sure that the database is up to date", f.path, err)
	}
	return seen{Events: slices.Clone(f.saved.Events), At: f.saved.At, ResumedAt: f.saved.ResumedAt}, nil
}

func (f *seenFile) save(now seen) error {
	if f.path == "" || (now.ResumedAt == f.saved.ResumedAt && slices.Equal(now.Events, f.saved.Events)) {
		return nil
	}
	file, err := os.CreateTemp(f.folder, ".seen-")
	if err != nil {
		return err
	}
	if err = errors.Join(json.NewEncoder(file).Encode(now), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), f.path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	f.saved = now
	return nil
}
