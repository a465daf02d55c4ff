//go:build unix

package chaos

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/feed"
)

// bank is the outside world. It would pay an invoice twice if it were asked to.
type bank struct {
	mu sync.Mutex
	// paid has the permit that each invoice was paid on, and void the permits that a person has said were never used.
	paid map[string]string
	void map[string]bool
}

func (b *bank) pay(t *testing.T, invoice, permitID string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.void[permitID] {
		return false
	}
	assert.Empty(t, b.paid[invoice], "%s was paid again on %s", invoice, permitID)
	b.paid[invoice] = permitID
	return true
}

// close reports whether a permit was paid on, and sees to it that the answer stays true.
func (b *bank) close(permitID string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.void[permitID] = true
	for _, used := range b.paid {
		if used == permitID {
			return true
		}
	}
	return false
}

type subscriber struct {
	mu     sync.Mutex
	events []string
	// gaps are what it was told that it could not have.
	gaps []gap
}

type gap struct{ after, through feed.Cursor }

// follow starts again from its last cursor when the client gives up, as a partner's program would.
func (s *subscriber) follow(t *testing.T, api *client.Client, cursor string) {
	for ctx := t.Context(); breathe(ctx); {
		for update, err := range api.WatchCards(ctx, client.FeedOptions{After: cursor}) {
			if client.CodeOf(err) == client.CodeCursorExpired {
				cursor = s.skip(t, api, cursor)
				break
			}
			if err != nil {
				assert.True(t, ctx.Err() != nil || client.Temporary(err), err)
				break
			}
			s.mu.Lock()
			cursor, s.events = update.Cursor, append(s.events, fmt.Sprint(update.Object.ID, " ", update.Change))
			s.mu.Unlock()
		}
	}
}

// skip returns a cursor to go on from, or the same one if it cannot get another yet.
func (s *subscriber) skip(t *testing.T, api *client.Client, expired string) string {
	fresh, err := api.FeedCursor(t.Context())
	if err != nil {
		return expired
	}
	after, afterErr := feed.ParseCursor(expired)
	through, throughErr := feed.ParseCursor(fresh)
	if err := errors.Join(afterErr, throughErr); err != nil {
		t.Errorf("read the cursors of a gap: %v", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gaps = append(s.gaps, gap{after, through})
	return fresh
}

// owed lists the events that it must have had.
func (s *subscriber) owed(stored []*ent.FeedEntry) (events []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range stored {
		if at := feed.CursorOf(entry); !slices.ContainsFunc(s.gaps, func(g gap) bool { return g.after < at && at <= g.through }) {
			events = append(events, fmt.Sprint(entry.ObjectID, " ", entry.Change))
		}
	}
	return events
}

func (s *subscriber) timesExpired() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.gaps)
}

func (s *subscriber) received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}
