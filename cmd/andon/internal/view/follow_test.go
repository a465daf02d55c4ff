package view_test

import (
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const chores = `
format: 1
name: chores
agents: {lead: {}}
workflows:
  nightly:
    supervisor: {agent: lead}
    intakes: [backup]
    stations:
      backup: {queue: scripts, next: done}
`

func TestAFollowerIsToldOfEachDecisionOnceHoweverSoonTheOrderEnds(t *testing.T) {
	t.Parallel()
	for name, endsAt := range map[string]func(client.FeedEvent) bool{
		"before it follows":  nil,
		"at the first event": func(client.FeedEvent) bool { return true },
		"after the decision": func(event client.FeedEvent) bool {
			return event.Decision != nil && event.Change == client.FeedChangeSettled
		},
	} {
		t.Run(name, func(t *testing.T) {
			servertest.EachWorld(t, chores, func(t *testing.T, w *servertest.World) {
				options := client.WatchOptions{After: servertest.Must(w.FeedCursor(t.Context()))(t)}
				order := w.Place("wiki nightly/backup")
				w.Claim("scripts").Fail("RUNTIME_ERROR")
				w.RunJobs()
				end := sync.OnceFunc(func() { w.Claim("scripts").Complete("{}") })
				if endsAt == nil {
					end()
				}

				var told []client.DecisionAction
				require.NoError(t, view.Follow(t.Context(), w.Client, order, options, func(event client.FeedEvent) {
					if event.Decision != nil && event.Change == client.FeedChangeSettled {
						told = append(told, event.Decision.Action)
					}
					if endsAt != nil && endsAt(event) {
						end()
					}
				}))
				require.Equal(t, []client.DecisionAction{client.DecisionActionRetry}, told)
			})
		})
	}
}
