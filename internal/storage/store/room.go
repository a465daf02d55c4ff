package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// roomBytes is what a disk must have free: the largest usual request, in the log and in its table.
	roomBytes = 4 << 20
	// roomCheckEvery keeps probes, which anyone may send, from keeping the disk busy.
	roomCheckEvery = time.Second
)

// ErrNoRoom means that the database's disk is full, or nearly.
var ErrNoRoom = fmt.Errorf("the database's disk is full: it has no room for %d MB more", roomBytes>>20)

// spill has PostgreSQL write roomBytes to a temporary file. Unlike a table, that takes no privilege and leaves nothing behind.
var spill = fmt.Sprintf("SET LOCAL work_mem = '64kB'; SELECT count(*) FROM unnest(array_fill(repeat('x', 1024), ARRAY[%d]))", roomBytes/1024)

// checkPostgresRoom tries the disk, since SQL has no way to ask about it.
func checkPostgresRoom(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, spill)
	switch {
	case Full(err):
		return ErrNoRoom
	case hasCode(err, overConfiguredLimit):
		return nil // temp_file_limit says nothing of the disk.
	}
	return err
}

// checkSQLiteRoom tries the disk, which heeds quotas and works on every system. Random bytes cannot be compressed.
func checkSQLiteRoom(path string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".room-*")
	if err == nil {
		_, err = io.CopyN(file, rand.Reader, roomBytes)
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if noSpace(err) {
		return ErrNoRoom
	}
	return err
}

// roomCheck remembers its verdict for a moment.
type roomCheck struct {
	check func(ctx context.Context) error

	mu      sync.Mutex
	checked time.Time
	verdict error
}

func (r *roomCheck) result(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.checked) > roomCheckEvery {
		r.verdict = r.check(context.WithoutCancel(ctx))
		r.checked = time.Now()
	}
	return r.verdict
}
