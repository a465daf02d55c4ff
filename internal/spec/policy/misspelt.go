package policy

import (
	"maps"
	"slices"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/expression"
)

// refuseMisspelt finds a limit that would never apply, since it names an action wrongly. An allow rule needs
// no such check, for it then allows nothing. Policies may share rules, so only a likely slip is a fault.
func (p *Policy) refuseMisspelt(_ *document.Value, fields document.Fields) {
	listed := slices.Sorted(maps.Keys(p.Actions))
	check := func(at *document.Value, limit *expression.Expression) {
		for _, name := range limit.ComparedWith("action") {
			if p.Lists(name) || len(name) < 3 { // Any two short names are near each other.
				continue
			}
			if meant, ok := document.Nearest(name, listed); ok {
				at.Doubtf("the policy lists no action %.80q; did you mean %q?", name, meant)
			}
		}
	}
	for i, written := range fields.Get("rules").Items() {
		if rule := p.Rules[i]; rule.Verdict != Allow {
			check(written, rule.When)
		}
	}
	for i, written := range fields.Get("totals").Entries() {
		check(written, p.Totals[i].Sum)
	}
}
