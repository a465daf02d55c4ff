package simulate_test

import (
	"os"
	"strings"
	"testing"

	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
agents:
  lead: {instructions: Keep the build moving.}
  doctor: {instructions: Mend the check.}
  chief: {instructions: Find another way.}
  planner: {instructions: Cover what is unmet.}
supervisor: {agent: chief}
planner: {agent: planner, autonomy: suggest}
workflows:
  build:
    supervisor: {agent: lead}
    specialists: {checks: doctor}
    intakes: [implement, review, ci]
    stations:
      implement: {queue: coder, produces: [patch], next: done, routes: [hotfix/triage, "other:deploy/ship"]}
      review: {crew: [reviewer, auditor], produces: [verdict], checks: {fine: artifacts.verdict == "fine"}, next: done}
      ci: {wait: {signal: green, within: 1h}, next: deploy}
      deploy: {queue: deployer, accepts: artifacts.green.build == 7, next: done}
  hotfix:
    intakes: [triage]
    stations:
      triage: {queue: senior, retries: 2, backoff: 1m, fallback: expert, next: done}
  docs:
    intakes: [write, publish]
    stations:
      write: {queue: writer, timeout: 30d, next: done}
      publish: {call: {intakes: [docs/write], within: 90s}, next: done}
`

// shopWith returns shop with each old text replaced by the new one after it.
func shopWith(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(shop) }
