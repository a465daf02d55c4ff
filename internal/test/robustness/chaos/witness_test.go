//go:build unix

package chaos

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/andon/andon/client"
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
}

// follow starts again from its last cursor when the client gives up, as a partner's program would.
func (s *subscriber) follow(t *testing.T, api *client.Client, cursor string) {
	for ctx := t.Context(); breathe(ctx); {
		for update, err := range api.WatchCards(ctx, client.FeedOptions{After: cursor}) {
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

func (s *subscriber) received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}
