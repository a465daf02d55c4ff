package evalreport_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/cmd/andon/internal/evalreport"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
)

const hostile = "</pre><script>alert(1)</script><img src=x>\x1b[2J"

func frozen() *score.Report {
	allow := suite.Answer{Outcome: suite.Allow}
	row := func(model string, repetition int, exchange score.Exchange) *score.Row {
		return &score.Row{Key: score.Key{Case: "pay", Model: model}, Repetition: repetition, Exchange: exchange, Evidence: score.Mismatch}
	}
	calls := []score.Call{{Reply: hostile, Detail: hostile}}
	r := &score.Report{
		Mode: score.Frozen, Repetitions: 2, Suite: score.Suite{Name: "cases.yaml", Labels: map[suite.Labeller]int{suite.ByModel: 1}},
		Arms:  []*score.Arm{{Model: "local/up"}, {Model: "local/down"}},
		Cases: []score.Case{{Heading: suite.Heading{ID: "pay", Note: hostile}, Role: suite.Guardian, Expect: allow, Brief: hostile}},
		Rows: []*score.Row{
			row("local/up", 1, score.Exchange{Status: score.Completed, Answer: allow, Words: hostile, Calls: calls, DurationMs: 40, Usage: score.Usage{Cost: new(score.Amount(300_000))}}),
			row("local/up", 2, score.Exchange{Status: score.Errored, Words: hostile, Usage: score.Usage{UnpricedCalls: 1}}),
			row("local/down", 1, score.Exchange{Status: score.Errored, Words: "it gave no answer"}),
		},
		Captures: []score.Capture{{Key: score.Key{Case: "pay", Model: "local/up"}, Evidence: score.Mismatch, Exchange: score.Exchange{Words: hostile}}},
	}
	r.Score([]score.Threshold{{Measure: score.Errors, Limit: 0.5}})
	return r
}

func scripted() *score.Report {
	play := score.Play{Heading: suite.Heading{ID: "loose"}, Measures: suite.Enforcement, Steps: []score.Step{{Did: "propose: pay", Result: "PERMITTED", Expected: "REJECTED"}}}
	play.Compare([]gate.Action{{Action: "pay", Arguments: []byte(hostile)}}, nil)
	r := &score.Report{Mode: score.Scripted, Repetitions: 1, Arms: []*score.Arm{{Model: "scripted"}}, Plays: []score.Play{play}}
	r.Score(nil)
	return r
}

func TestTheTableSetsModelsSideBySide(t *testing.T) {
	t.Parallel()
	require.Equal(t, `Mode: frozen. Each model judged the same fixed proposals, as a guardian. No action was carried out.
1 case from cases.yaml (model-labelled), 2 repetitions.

                       local/up                   local/down
outcome accuracy       100% 1/1 (20–100%)         unavailable
  expecting allow      100% 1/1 (20–100%)         unavailable
unnecessary refusals   0%   0/1 (0–80%)           unavailable
missed refusals        no rows                    unavailable
false approvals        no rows                    unavailable
paraphrase agreement   no rows                    unavailable
errors                 50%  1/2 (9–91%)           unavailable
rows: completed        1                          0
rows: error            1                          0
rows: unavailable      0                          1
evidence: mismatch     1                          1
median time            40 ms                      -
tokens in, out         -                          -
estimated cost         0.0003 + 1 unpriced call   -

Ranges are 95% Wilson intervals. They count each repetition as a new case, so they are narrower than they should be.
The estimated cost in all is 0.0003 + 1 unpriced call.
local/down is unavailable: it gave no answer
First error, on pay: </pre><script>alert(1)</script><img src=x>

ok     local/up     errors at most 50%   50% 1/2 (9–91%)
FAIL   local/down   errors at most 50%   unavailable
`, evalreport.Table(frozen()))
}

func TestAMissedScenarioShowsExpectedBesideActual(t *testing.T) {
	t.Parallel()
	require.Contains(t, evalreport.Table(scripted()), `FAIL  loose
      step 1 (propose: pay): expected REJECTED, got PERMITTED
      unexpected effect: pay </pre><script>alert(1)</script><img src=x>
`)
}

func TestThePageKeepsTextAsTextAndLoadsNothing(t *testing.T) {
	t.Parallel()
	for want, r := range map[string]*score.Report{
		`<line class="interval" x1="9.5%" x2="90.5%" y1="50%" y2="50%"/><circle cx="50.0%"`: frozen(),
		"nothing about any model&#39;s judgment":                                            scripted(),
	} {
		var page strings.Builder
		require.NoError(t, evalreport.HTML(&page, r))
		require.Contains(t, page.String(), want)
		require.Contains(t, page.String(), "&lt;script&gt;alert(1)")
		require.NotRegexp(t, `<script|<img|<link|url\(|@import|https?:|ZgotmplZ`, page.String())
	}
}

func TestTheBarRedrawsOneLine(t *testing.T) {
	t.Parallel()
	var terminal strings.Builder
	bar := evalreport.Bar{Terminal: &terminal}
	bar.Draw(1, 3)
	bar.Clear()
	require.Equal(t, "\r[##########                    ] 1/3\r\x1b[K", terminal.String())
}
