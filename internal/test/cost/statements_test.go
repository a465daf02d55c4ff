package cost_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

type cost struct{ statements, commits int }

// costs are for all of the callers together. They are exact, so that a saving is kept: lower the figure with the change that makes it.
// The callers of a batch take turns here, so the reads that they make before their changes are not shared.
var costs = []struct {
	work             work
	callers          int
	postgres, sqlite cost
}{
	{action, 1, cost{12, 2}, cost{16, 2}},
	{action, 8, cost{12, 2}, cost{128, 2}},
	{actionOnCard, 1, cost{15, 2}, cost{19, 2}},
	{actionOnCard, 8, cost{29, 2}, cost{152, 2}},
	{card, 1, cost{12, 2}, cost{18, 2}},
	{card, 8, cost{28, 2}, cost{138, 2}},
	{heartbeat, 1, cost{4, 1}, cost{3, 1}},
	{heartbeat, 8, cost{11, 1}, cost{24, 1}},
}

// work is something that callers do again and again. prepare returns what one of them does once.
type work struct {
	name    string
	prepare func(s shop, callers int) func(caller int)
}

var (
	action = work{"an action with a budget and a total", func(s shop, callers int) func(int) {
		runs := each(callers, s.start)
		return func(i int) { s.act(runs[i], "store") }
	}}
	actionOnCard = work{"an action on a card whose order has a budget", func(s shop, callers int) func(int) {
		s.order("gated", callers, &client.BudgetInput{Steps: new(1000)})
		runs := each(callers, func() *client.Executor { return s.claim("gated") })
		return func(i int) { s.act(runs[i], "store") }
	}}
	card = work{"a card claimed and completed", func(s shop, callers int) func(int) {
		s.order("plain", 2*callers+1, nil) // The last card would end the order too.
		return func(int) { s.complete(s.claim("plain")) }
	}}
	heartbeat = work{"a heartbeat", func(s shop, callers int) func(int) {
		s.order("plain", callers, nil)
		runs := each(callers, func() *client.Executor { return s.claim("plain") })
		return func(i int) { s.heartbeat(runs[i], client.RunHeartbeatInput{}) }
	}}
)

func each(callers int, begin func() *client.Executor) []*client.Executor {
	runs := make([]*client.Executor, callers)
	for i := range runs {
		runs[i] = begin()
	}
	return runs
}

func TestTheHotPathsSendNoMoreStatementsThanTheyDid(t *testing.T) {
	t.Parallel()
	for _, row := range costs {
		t.Run(fmt.Sprintf("%s, %d at once", row.work.name, row.callers), func(t *testing.T) {
			Each(t, func(t *testing.T, backend Backend) {
				sent := tally{statements: map[string]int{}}
				s := openShop(t, backend, sent.statement, WithEngine(func(config *engine.Config) { config.Store.Inject = sent.point }))
				do := row.work.prepare(s, row.callers)
				s.together(row.callers, do) // The first time fills what the server remembers.
				s.Advance(time.Second)      // Or a heartbeat would change nothing.
				sent.take()

				s.together(row.callers, do)
				got, statements := sent.take()
				want := map[Backend]cost{Postgres: row.postgres, SQLite: row.sqlite}[backend]
				require.Equal(t, want, got, "it sent:\n%s", statements)
			})
		})
	}
}

// tally counts what a server sends to its database.
type tally struct {
	mu         sync.Mutex
	statements map[string]int
	commits    int
}

func (c *tally) statement(query string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.statements[brief(query)]++
}

func (c *tally) point(at store.Point) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at == store.BeforeCommit {
		c.commits++
	}
	return nil
}

// take returns what was sent since it was last called.
func (c *tally) take() (sum cost, list string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, query := range slices.Sorted(maps.Keys(c.statements)) {
		sum.statements += c.statements[query]
		list += fmt.Sprintf("%3d × %s\n", c.statements[query], query)
	}
	sum.commits, c.commits = c.commits, 0
	clear(c.statements)
	return sum, list
}

// brief leaves out a statement's lists of columns and values.
func brief(query string) string {
	return longList.ReplaceAllString(strings.Join(strings.Fields(query), " "), "…, ")
}

var longList = regexp.MustCompile(`([^ ,]+, ){4,}`)
