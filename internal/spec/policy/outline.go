package policy

import (
	"strconv"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/outline"
)

// Digest is equal for two policies exactly when they mean the same. A nil policy has the digest "".
func (p *Policy) Digest() string {
	if p == nil {
		return ""
	}
	return p.digest()
}

// Outline returns the policy's meaning, under the given key.
func (p *Policy) Outline(key string) outline.Node {
	var actions, rules []outline.Node
	for name, action := range p.Actions {
		actions = append(actions, action.outline(name))
	}
	for _, rule := range p.Rules {
		rules = append(rules, rule.outline())
	}
	settings := []outline.Node{
		outline.Keyword("mode", p.Mode, Grants),
		outline.Keyword("onDeny", p.OnDeny, Stop),
		outline.Setting("maxDenials", p.MaxDenials, defaultMaxDenials, strconv.Itoa),
		outline.Setting("enforce", p.Enforce, true, strconv.FormatBool),
		outline.Text("guardian", p.Guardian),
		outline.Text("executor", p.Executor),
		outline.List("origins", p.Origins),
		outline.Section("budget",
			optional("runs", p.Budget.Runs, strconv.Itoa),
			optional("steps", p.Budget.Steps, strconv.Itoa),
			optional("tokens", p.Budget.Tokens, func(tokens int64) string { return strconv.FormatInt(tokens, 10) }),
			optional("cost", p.Budget.Cost, domain.Money.String),
			optional("time", p.Budget.Time, document.FormatDuration),
		),
		outline.Setting("receiptWithin", p.ReceiptWithin, defaultReceiptWithin, document.FormatDuration),
		outline.Setting("permitLifetime", p.PermitLifetime, defaultPermitLifetime, document.FormatDuration),
		outline.Setting("approvalLifetime", p.ApprovalLifetime, defaultApprovalLifetime, document.FormatDuration),
		outline.Section("actions", actions...),
		outline.Sequence("rules", rules),
	}
	// Stored permits hold this outline's digest, so a newer key is in it only where it is used.
	if p.AbandonAfter != DefaultAbandonAfter {
		settings = append(settings, outline.Text("abandonAfter", document.FormatDuration(p.AbandonAfter)))
	}
	return outline.Group(key, settings...)
}

func optional[T any](key string, value *T, format func(T) string) outline.Node {
	if value == nil {
		return outline.Text(key, "")
	}
	return outline.Text(key, format(*value))
}

func (a *Action) outline(name string) outline.Node {
	return outline.Group(name,
		outline.Keyword("effect", a.Effect, ""),
		optional("arguments", a.Arguments, func(schema Schema) string { return string(schema.JSON) }),
		outline.Text("once", a.Once.String()),
		outline.Text("service", a.Service),
	)
}

func (r Rule) outline() outline.Node {
	return outline.Group("",
		outline.Text(string(r.Verdict), r.When.String()),
		outline.Text("reason", r.Reason),
		outline.Setting("guardian", r.Guardian, true, strconv.FormatBool),
		outline.Keyword("effect", r.Effect, ""),
	)
}
