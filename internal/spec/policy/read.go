package policy

import (
	"strings"
	"sync"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

const (
	defaultMaxDenials       = 10
	defaultReceiptWithin    = 5 * time.Minute
	defaultPermitLifetime   = time.Minute
	defaultApprovalLifetime = 15 * time.Minute
	// DefaultAbandonAfter also serves a run whose policy has been removed.
	DefaultAbandonAfter = 24 * time.Hour
	// defaultEffect takes an action to reach outside unless its author says otherwise.
	defaultEffect = EffectWrite

	maxCount  = 1_000_000_000
	maxTokens = 1_000_000_000_000_000
)

// Read checks a policy, recording its faults in the value's document. The result is usable
// only if there are none. Agents are the caller's to know, so readAgent reads their names.
func Read(v *document.Value, readAgent func(*document.Value) string) *Policy {
	fields := v.Fields("actions", "rules", "mode", "onDeny", "maxDenials", "enforce", "guardian", "executor", "origins",
		"budget", "receiptWithin", "permitLifetime", "approvalLifetime", "abandonAfter")
	p := &Policy{
		Mode:             document.Keyword(fields.Get("mode"), Grants, Grants, Exact),
		OnDeny:           document.Keyword(fields.Get("onDeny"), Stop, Stop, Reject),
		MaxDenials:       fields.Get("maxDenials").Int(defaultMaxDenials, 0, maxCount),
		Enforce:          fields.Get("enforce").Bool(true),
		Guardian:         readAgent(fields.Get("guardian")),
		Executor:         readAgent(fields.Get("executor")),
		Origins:          readOrigins(fields.Get("origins")),
		Budget:           ReadBudget(fields.Get("budget")),
		ReceiptWithin:    fields.Get("receiptWithin").Duration(defaultReceiptWithin, time.Millisecond, document.MaxDuration),
		PermitLifetime:   fields.Get("permitLifetime").Duration(defaultPermitLifetime, time.Millisecond, document.MaxDuration),
		ApprovalLifetime: fields.Get("approvalLifetime").Duration(defaultApprovalLifetime, time.Millisecond, document.MaxDuration),
		AbandonAfter:     fields.Get("abandonAfter").Duration(DefaultAbandonAfter, time.Millisecond, document.MaxDuration),
		Actions:          map[string]*Action{},
	}
	for _, entry := range fields.Get("actions").Entries() {
		p.Actions[entry.Key()] = readAction(entry)
	}
	for _, item := range fields.Get("rules").Items() {
		p.Rules = append(p.Rules, readRule(item))
	}
	if p.Executor != "" && !p.Lists(Finish) && !fields.Get("actions").Faulty() {
		fields.Get("executor").Faultf(`a managed run ends with the action %q; list it under "actions", and allow it in a rule`, Finish)
	}
	p.digest = sync.OnceValue(func() string { return p.Outline("").Digest() })
	return p
}

// ReadBudget reads the budget of a policy, an order or a scenario.
func ReadBudget(v *document.Value) domain.Budget {
	fields := v.Fields("runs", "steps", "tokens", "cost", "time")
	budget := domain.Budget{Cost: fields.Get("cost").Money()}
	if runs := fields.Get("runs"); runs.Present() {
		budget.Runs = new(runs.Int(0, 0, maxCount))
	}
	if steps := fields.Get("steps"); steps.Present() {
		budget.Steps = new(steps.Int(0, 0, maxCount))
	}
	if tokens := fields.Get("tokens"); tokens.Present() {
		budget.Tokens = new(tokens.Int64(0, 0, maxTokens))
	}
	if limit := fields.Get("time"); limit.Present() {
		budget.Time = new(limit.Duration(0, 0, document.MaxDuration))
	}
	return budget
}

func readAction(v *document.Value) *Action {
	switch name := v.Key(); {
	case !document.IsLabel(name):
		v.KeyFaultf(document.NotLabel)
	case name != AnyAction && strings.Contains(name, AnyAction):
		v.KeyFaultf(`a name is not a pattern; list "*" alone, and match names in a rule`)
	}
	fields := v.Fields("effect", "arguments", "once", "service")
	action := &Action{
		Effect:    readEffect(fields.Get("effect"), defaultEffect),
		Arguments: readSchema(fields.Get("arguments")),
		Once:      language().Value(fields.Get("once")),
		Service:   fields.Get("service").Text(),
	}
	if service := fields.Get("service"); service.Present() && !document.IsLabel(action.Service) {
		service.Faultf(document.NotLabel)
	}
	return action
}

func readEffect(v *document.Value, fallback Effect) Effect {
	return document.Keyword(v, fallback, Effects()...)
}

func readRule(v *document.Value) Rule {
	fields := v.Fields("allow", "ask", "deny", "reason", "guardian", "effect")
	rule := Rule{
		Verdict:  Verdict(fields.OneOf("allow", "ask", "deny")),
		Reason:   fields.Get("reason").Prose(),
		Guardian: fields.Get("guardian").Bool(true),
		Effect:   readEffect(fields.Get("effect"), ""),
	}
	for _, verdict := range []Verdict{Allow, Ask, Deny} {
		if when := language().Condition(fields.Get(string(verdict))); when != nil {
			rule.When = when
		}
	}
	return rule
}
