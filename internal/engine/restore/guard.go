// Package restore keeps a database that has gone back in time out of service until an owner resumes it.
//
// Such a database does not know which actions were carried out since, or which tokens were revoked.
// Andon tells one in three ways: its own backups are marked, each replica remembers the last events
// that it saw, and PostgreSQL's tables get new OIDs when a dump is loaded.
package restore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// Config says where a replica keeps what it has seen.
type Config struct {
	// Folder is outside the database. Without one, the replica forgets when it stops.
	Folder string
	// ReadOnly leaves the folder as it is, for a command that is no replica.
	ReadOnly bool
	// Postgres is set if the database can be replaced under a running replica.
	Postgres bool
	Logger   *slog.Logger
}

// Guard is one replica's watch on its database.
type Guard struct {
	db     *store.Store
	config Config

	// watching is held through each look at the database, and guards the two fields below.
	watching sync.Mutex
	file     seenFile
	unsaved  bool

	mu   sync.Mutex
	seen seen
	// committed is the last event that this replica wrote.
	committed string
	heldAt    time.Time
}

// NewGuard returns a guard, whose [Guard.NoteCommit] the store must be opened with.
func NewGuard(config Config) *Guard {
	return &Guard{config: config, file: seenFile{folder: config.Folder}}
}

// Start refuses a database that has been moved, and holds one that has been restored.
func (g *Guard) Start(ctx context.Context, db *store.Store) (err error) {
	if err := RefuseMoved(ctx, db.Read); err != nil {
		return err
	}
	if g.seen, err = g.file.load(ctx, db.Read); err != nil {
		return err
	}
	g.db = db
	return g.Watch(ctx)
}

// HeldSince returns when the database was found to be restored, or nil if it is in service.
func (g *Guard) HeldSince() *time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.heldAt.IsZero() {
		return nil
	}
	return new(g.heldAt)
}

// Check refuses anything that a held database may not do. It goes by the last look, and sends no query.
func (g *Guard) Check() error {
	if g.HeldSince() == nil {
		return nil
	}
	return errHeld()
}

// Confirm is [Guard.Check] for what cannot be taken back. It looks at the database that tx will commit to.
func (g *Guard) Confirm(ctx context.Context, tx *store.Tx) error {
	if err := g.Check(); err != nil || !g.config.Postgres {
		return err
	}
	return tx.Once("restore", func() error {
		known := g.known()
		found, err := g.look(ctx, tx.Client, known)
		switch {
		case err != nil:
			return err
		case found.heldAt != 0 || found.restored(known):
			return errHeld()
		}
		g.follow(known, found)
		return nil
	})
}

func errHeld() error {
	return fault.New(fault.Unavailable, "the database was restored from an earlier state, so it may not know what has already been done; an owner must run `andon resume` on the server's machine")
}

// Watch looks at the database once. It holds one that has gone back, and notices when that is resumed.
func (g *Guard) Watch(ctx context.Context) error {
	g.watching.Lock()
	defer g.watching.Unlock()
	known := g.known()
	found, err := g.look(ctx, g.db.Read, known)
	switch {
	case err != nil:
		return err
	case found.heldAt != 0:
		g.setHeld(ctx, time.UnixMicro(found.heldAt).UTC())
		return nil
	case found.restored(known):
		g.setHeld(ctx, g.db.Now())
		return g.hold(ctx, known)
	case found.home != found.tables:
		if err := g.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error { return set(ctx, tx, homeKey, found.tables) }); err != nil {
			return err
		}
	}
	g.follow(known, found)
	g.setHeld(ctx, time.Time{})
	if err := g.file.locate(ctx, g.db.Read); err != nil {
		return err
	}
	g.save(ctx)
	return nil
}

// Close writes down the last that the replica has seen.
func (g *Guard) Close() {
	if g.db == nil {
		return // It never started, so the file has more than it knows.
	}
	g.watching.Lock()
	defer g.watching.Unlock()
	g.save(context.Background())
}

// save only warns of a folder that is read-only or full: the replica still remembers while it runs.
func (g *Guard) save(ctx context.Context) {
	if g.config.ReadOnly {
		return
	}
	err := g.file.save(g.known())
	if err != nil && !g.unsaved {
		g.config.Logger.WarnContext(ctx, "cannot write to the data folder, so a restore while this server is stopped could go unnoticed", "error", err)
	}
	g.unsaved = err != nil
}

// Declare holds a database that its owner knows to be restored.
func (g *Guard) Declare(ctx context.Context) error {
	if g.HeldSince() != nil {
		return nil
	}
	if err := g.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error { return set(ctx, tx, copiedAtKey, tx.Now.UnixMicro()) }); err != nil {
		return err
	}
	return g.Watch(ctx)
}

// hold marks the database, so that every replica holds it, and for good.
func (g *Guard) hold(ctx context.Context, known seen) error {
	err := g.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		held, err := heldAtKey.Lock(ctx, tx)
		if err != nil {
			return err
		}
		found, err := g.look(ctx, tx.Client, known)
		if err != nil || held.Reading != 0 || !found.restored(known) {
			return err // Another replica was first.
		}
		held.Reading = tx.Now.UnixMicro()
		var seenUntil int64
		if found.behind(known) {
			seenUntil = known.At.UnixMicro()
		}
		return errors.Join(set(ctx, tx, seenUntilKey, seenUntil), set(ctx, tx, copiedAtKey, 0), set(ctx, tx, homeKey, found.tables), feed.ExpireCursors(ctx, tx))
	})
	if err != nil {
		return fmt.Errorf("hold the restored database: %w", err)
	}
	return nil
}

func (g *Guard) setHeld(ctx context.Context, at time.Time) {
	g.mu.Lock()
	was := g.heldAt
	g.heldAt = at
	g.mu.Unlock()
	switch {
	case was.IsZero() && !at.IsZero():
		g.config.Logger.WarnContext(ctx, errHeld().Error())
	case at.IsZero() && !was.IsZero():
		g.config.Logger.InfoContext(ctx, "the database is in service again")
	}
}

func (g *Guard) known() seen {
	g.mu.Lock()
	defer g.mu.Unlock()
	known := g.seen
	known.Events = slices.Clone(known.Events)
	return known
}

// NoteCommit is the hook [store.Hooks.Committed].
// It remembers nothing of a held database, so that the right one is still known if it comes back.
func (g *Guard) NoteCommit(eventID string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.heldAt.IsZero() {
		g.committed, g.seen.Events, g.seen.At = eventID, append(g.seen.Events, eventID), g.db.Now()
	}
}

// follow takes in a look that found the database in service. Only such a look lets an event be
// forgotten, since a later commit may already have gone to a database that has lost it.
func (g *Guard) follow(checked seen, found marks) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case found.resumedAt < g.seen.ResumedAt:
		return // Another look has overtaken this one.
	case found.resumedAt > g.seen.ResumedAt:
		g.seen, g.committed = seen{ResumedAt: found.resumedAt}, "" // An owner has accepted the loss of the rest.
	}
	if found.newest != "" && !slices.Contains(g.seen.Events, found.newest) {
		g.seen.Events, g.seen.At = append(g.seen.Events, found.newest), g.db.Now()
	}
	slices.Sort(checked.Events)
	g.seen.Events = slices.DeleteFunc(g.seen.Events, func(id string) bool {
		_, present := slices.BinarySearch(checked.Events, id)
		return present && id != found.newest && id != g.committed
	})
}
