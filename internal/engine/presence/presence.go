// Package presence keeps the list of workers, from the requests that they send anyway.
package presence

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/andon/andon/ent"
	entworker "github.com/andon/andon/ent/worker"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// saveEvery is how often a replica writes one worker's row, however busy the worker is.
	saveEvery = 10 * time.Second
	keepFor   = 7 * 24 * time.Hour
	// maxSightings bounds what callers that invent names can make a replica remember and write.
	maxSightings = 2000
)

// Identity tells one worker from another.
type Identity struct{ Factory, Queue, TokenID, Name string }

// HolderOf returns the worker that claimed a run.
func HolderOf(run *ent.Run) Identity {
	return Identity{Factory: run.Factory, Queue: run.Queue, TokenID: run.HolderID, Name: run.Worker}
}

func (who Identity) rowID() string { return evidence.DigestJSON(who) }

// Sightings are the workers that this replica has seen lately. They are kept in memory and saved
// in the background, so that a request sends no statement for them. The zero value is ready.
type Sightings struct {
	mu     sync.Mutex
	latest map[Identity]sighting
}

type sighting struct {
	at, savedAt time.Time
	unsaved     bool
}

// See notes that a worker is there. A run that no worker claimed has a holder with no name, who is left out.
func (s *Sightings) See(who Identity, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen, known := s.latest[who]
	if who.Name == "" || !known && len(s.latest) >= maxSightings {
		return
	}
	if s.latest == nil {
		s.latest = map[Identity]sighting{}
	}
	seen.at, seen.unsaved = now, true
	s.latest[who] = seen
}

// due returns the sightings to save now, and forgets the workers that have not been seen since their last.
func (s *Sightings) due(now time.Time) map[Identity]time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	due := map[Identity]time.Time{}
	for who, seen := range s.latest {
		switch {
		case now.Sub(seen.savedAt) < saveEvery:
		case seen.unsaved:
			due[who], s.latest[who] = seen.at, sighting{savedAt: now}
		default:
			delete(s.latest, who)
		}
	}
	return due
}

// Save writes the sightings that are due. Those that it cannot write are made good by the workers' next requests.
func (s *Sightings) Save(ctx context.Context, db *store.Store) error {
	due := s.due(db.Now())
	if len(due) == 0 {
		return nil
	}
	return db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.LockName(ctx, lockName); err != nil {
			return err
		}
		unlisted := make(map[string]Identity, len(due))
		for who := range due {
			unlisted[who.rowID()] = who
		}
		rows, err := store.All(ctx, tx, tx.Worker.Query().Where(entworker.IDIn(slices.Collect(maps.Keys(unlisted))...)))
		if err != nil {
			return err
		}
		for _, row := range rows {
			// Another replica may have seen it later.
			if at := due[unlisted[row.ID]]; at.After(row.LastSeenAt) {
				row.LastSeenAt = at
			}
			delete(unlisted, row.ID)
		}
		for id, who := range unlisted {
			tx.Add(&ent.Worker{ID: id, Factory: who.Factory, Queue: who.Queue, TokenID: who.TokenID, Name: who.Name, FirstSeenAt: due[who], LastSeenAt: due[who]})
		}
		return nil
	})
}

// lockName makes replicas take turns at the table.
const lockName = "workers"

// Prune forgets the workers that have long been gone.
func Prune(ctx context.Context, db *store.Store) error {
	return db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.LockName(ctx, lockName); err != nil {
			return err
		}
		_, err := tx.Worker.Delete(ctx, entworker.LastSeenAtLT(tx.Now.Add(-keepFor)))
		return err
	})
}
