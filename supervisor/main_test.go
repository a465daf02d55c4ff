package supervisor_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// jobPresumedLost is how long a job may go unstarted, or a job's lease unrenewed.
const jobPresumedLost = 20 * time.Second

// shop is the factory that most tests start from.
const shop = `
format: 1
name: shop
agents:
  lead: {instructions: Keep the build moving., memory: [house-rules]}
  doctor: {instructions: Mend the check.}
  chief: {instructions: Find another way.}
  planner: {instructions: Cover what is unmet.}
supervisor: {agent: chief, limitPerPiece: 2, limitPerOrder: 5}
planner: {agent: planner, autonomy: suggest}
scan: {every: 100d, refusals: 3, remindAfter: 10d}
workflows:
  build:
    supervisor: {agent: lead, limitPerPiece: 2}
    specialists: {checks: doctor}
    intakes: [implement]
    stations:
      implement: {queue: coder, startWithin: 100d, next: done, routes: [review, hotfix/triage, "other:x/y", done]}
      review: {queue: reviewer, requires: [patch], next: done}
  hotfix:
    intakes: [triage]
    stations:
      triage: {queue: senior, startWithin: 100d, next: done, routes: [build/implement]}
  docs:
    intakes: [write]
    stations:
      write: {queue: writer, startWithin: 100d, next: done}
  release:
    supervisor: {agent: lead}
    intakes: [publish, ci]
    stations:
      publish: {call: {intakes: [docs/write, build/implement], within: 1h}, next: done, routes: [hotfix/triage]}
      ci: {wait: {signal: green, within: 1h}, next: done}
`

// shopWith returns shop with each old text replaced by the new one after it.
func shopWith(oldNew ...string) string { return edited(shop, oldNew...) }

func edited(definition string, oldNew ...string) string {
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(definition, oldNew[i]) {
			panic("the definition has no " + oldNew[i])
		}
		definition = strings.Replace(definition, oldNew[i], oldNew[i+1], 1)
	}
	return definition
}

// unsupervised sends every decision to a person.
func unsupervised(oldNew ...string) string {
	return edited(shopWith(
		"supervisor: {agent: chief, limitPerPiece: 2, limitPerOrder: 5}", "",
		"supervisor: {agent: lead, limitPerPiece: 2}", "",
		"specialists: {checks: doctor}", "",
	), oldNew...)
}

func prefers(agent, actions string) (string, string) {
	return "  " + agent + ": {", "  " + agent + ": {prefer: [" + actions + "], "
}

func decisions(t *testing.T, w *World) []client.Decision {
	t.Helper()
	return Must(client.Collect(w.Decisions(t.Context(), client.DecisionFilter{})))(t)
}

func requireLadder(t *testing.T, w *World, rungs ...string) {
	t.Helper()
	require.Equal(t, append([]string{}, rungs...), w.Ladder())
}
