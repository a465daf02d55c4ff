package policy

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/keys"
)

const (
	// DefaultAbandonAfter also serves a run whose policy has been removed.
	DefaultAbandonAfter = 24 * time.Hour
	// defaultEffect takes an action to reach outside unless its author says otherwise.
	defaultEffect = EffectWrite

	maxApprovals       = 10
	maxCount           = 1_000_000_000
	maxTokens    int64 = 1_000_000_000_000_000
)

// Type is a policy within a file. Agents are the caller's to know, so agent reads their names.
func Type(agent keys.Type[string]) keys.Type[*Policy] {
	return keys.Object(func(p *Policy) keys.Table { return p.keys(agent) }).Then(func(p *Policy) {
		// The digest reads no agent, and keeping their reader would keep the whole document.
		p.digest = sync.OnceValue(func() string { return p.keys(keys.Label).Outline().Digest() })
		p.readsCard = sync.OnceValue(p.anyReadsCard)
	})
}

// Read checks a policy, recording its faults in the value's document. The result is usable only if there are none.
func Read(v *document.Value, readAgent func(*document.Value) string) *Policy {
	return Type(keys.Label.ReadBy(readAgent)).Read(v)
}

// ReadBudget reads the budget of an order or a scenario, which has the keys of a policy's.
func ReadBudget(v *document.Value) domain.Budget { return keys.Section(budgetKeys).Read(v) }

func (p *Policy) keys(agent keys.Type[string]) keys.Table {
	return keys.Table{
		keys.Field("actions", &p.Actions, keys.Map(keys.Label.Schema, keys.Object((*Action).keys).CheckedBy(checkActionName)),
			"What may be proposed, by name. `\"*\"` stands for all that are not listed."),
		keys.Field("rules", &p.Rules, keys.Sequence(keys.Section((*Rule).keys)),
			"Every rule is tried on every proposal. Deny beats ask, ask beats allow, and what no rule allows is denied."),
		keys.Field("totals", &p.Totals, keys.Entries(keys.Label.Schema, totalType(), func(t *Total) string { return t.Name }),
			"[Limits on what all of its runs may do together](totals.md), by name.").OmitDefault(),
		keys.Field("mode", &p.Mode, keys.Keyword(Grants, Exact).Default(Grants),
			"With `grants`, rules alone may allow a transaction. With `exact`, every one is held for approval, even under a [standing grant](grants.md)."),
		keys.Field("onDeny", &p.OnDeny, keys.Keyword(Stop, Reject).Default(Stop), "Whether a denial stops the run, or fails only the proposal."),
		keys.Field("maxDenials", &p.MaxDenials, keys.Int(0, maxCount).Default(10),
			"With `onDeny: reject`, how many denials a run survives. The next one stops it."),
		keys.Field("loopAfter", &p.LoopAfter, keys.Int(0, maxCount).Default(3),
			"How often a call may fail the same way before the agent is told that it [loops](loops.md). "+
				"As many again stop the run. `0` turns this off.").OmitDefault(),
		keys.Field("askIn", &p.AskIn, keys.Keyword(Inbox, Conversation).Default(Inbox),
			"With `conversation`, an agent that started its own run may put an `ask` rule's question [to its own user](policies.md#asking-in-the-conversation).").OmitDefault(),
		keys.Field("enforce", &p.Enforce, keys.Bool.Default(true), "With `false`, the verdicts of the rules, the totals and the guardian are only recorded."),
		keys.Field("guardian", &p.Guardian, agent,
			"An agent that judges what the rules let through, and can only narrow it. Its model, its own or else the factory's, may not include `rules`."),
		keys.Field("executor", &p.Executor, agent,
			"An agent with a real model, which proposes the actions of a [managed run](managed-runs.md). The policy must then list the action `finish`."),
		keys.Field("origins", &p.Origins, keys.Distinct(origin).Then(slices.Sort),
			"All that a managed run's browser may reach, such as `[https://billing.example]`. "+
				"If there are any, the observation's `url` and an argument named `url` must be on one."),
		keys.Field("budget", &p.Budget, keys.Section(budgetKeys), "[Caps](concepts.md#budgets) on a run under this policy."),
		keys.Field("receiptWithin", &p.ReceiptWithin, keys.Duration.Default(5*time.Minute), "How long an outside effect may go unconfirmed."),
		keys.Field("permitLifetime", &p.PermitLifetime, keys.Duration.Default(time.Minute).Spelled("60s"), "How long a permit lasts."),
		keys.Field("approvalLifetime", &p.ApprovalLifetime, keys.Duration.Default(15*time.Minute),
			"How long an approval lasts before it [comes back to a person](recovery.md#approving)."),
		keys.Field("abandonAfter", &p.AbandonAfter, keys.Duration.Default(DefaultAbandonAfter).Spelled("24h"),
			"How long a [run with no card](recovery.md#runs-with-no-card) may go without a request before it ends.").OmitDefault(),
		{Read: p.requireFinish},
		{Read: p.refuseMisspelt},
	}
}

func (p *Policy) requireFinish(_ *document.Value, fields document.Fields) {
	if p.Executor != "" && !p.Lists(Finish) && !fields.Get("actions").Faulty() {
		fields.Get("executor").Faultf(`a managed run ends with the action %q; list it under "actions", and allow it in a rule`, Finish)
	}
}

func budgetKeys(b *domain.Budget) keys.Table {
	cost := keys.Optional(keys.Scalar(readMoney, domain.Money.String, keys.Schema{Types: []string{"number", "string"}}))
	return keys.Table{
		keys.Field("runs", &b.Runs, keys.Optional(keys.Int(0, maxCount)), "The most goes at one card."),
		keys.Field("steps", &b.Steps, keys.Optional(keys.Int(0, maxCount)), "The most attempts."),
		keys.Field("tokens", &b.Tokens, keys.Optional(keys.Int(0, maxTokens)), "The most tokens reported."),
		keys.Field("cost", &b.Cost, cost, "The most cost, in the currency of the server's prices."),
		keys.Field("time", &b.Time, keys.Optional(keys.DurationOrZero), "The most working time."),
	}
}

// SpendingKeys are a budget's keys for tokens and cost alone, which a factory's caps share.
func SpendingKeys(b *domain.Budget) keys.Table {
	return slices.DeleteFunc(budgetKeys(b), func(row keys.Row) bool { return row.Name != "tokens" && row.Name != "cost" })
}

func readMoney(v *document.Value) domain.Money { return *cmp.Or(v.Money(), new(domain.Money)) }

func (a *Action) keys() keys.Table {
	effect := keys.Keyword(Effects()...).Default(defaultEffect)
	effect.Outline = keys.Keyword(Effects()...).Outline // A difference shows an action's effect even at its default.
	return keys.Table{
		keys.Field("effect", &a.Effect, effect,
			"How far the action reaches. A `local` one stays in the workspace. `write` and `transaction` are *outside effects*."),
		keys.Field("arguments", &a.Arguments, keys.Scalar(readSchema, (*Schema).String, keys.Schema{Types: []string{"object", "boolean"}}),
			"A JSON Schema for its arguments. Without one, any fit."),
		keys.Field("once", &a.Once, keyExpression(),
			"CEL for a key that the factory lets through only once, such as `arguments.invoice`: "+
				"a number, or a string that is not empty. `7` and `\"7\"` are one key."),
		keys.Field("service", &a.Service, keys.Label, "The service whose own receipt is also needed."),
	}
}

func checkActionName(v *document.Value) {
	switch name := v.Key(); {
	case !document.IsLabel(name):
		v.KeyFaultf(document.NotLabel)
	case name != AnyAction && strings.Contains(name, AnyAction):
		v.KeyFaultf(`a name is not a pattern; list "*" alone, and match names in a rule`)
	}
}

func (r *Rule) keys() keys.Table {
	verdicts := keys.Table{
		r.verdictKey(Allow, "A condition under which the proposal is allowed."),
		r.verdictKey(Ask, "A condition under which a person is asked."),
		r.verdictKey(Deny, "A condition under which the proposal is denied."),
	}
	quorum := quorumKeys(&r.Quorum)
	return slices.Concat(verdicts, keys.Table{
		keys.OneOf(verdicts.Names(), func(name string, _ document.Fields) { r.Verdict = Verdict(name) }),
		keys.Field("reason", &r.Reason, keys.Prose, "Why the proposal is denied or held. Without one, the rule is named."),
		keys.Field("guardian", &r.Guardian, keys.Bool.Default(true), "With `false`, a match needs no guardian."),
		keys.Field("effect", &r.Effect, keys.Keyword(Effects()...),
			"Replaces the action's effect. Among matching rules that set one, the strictest wins."),
	}, quorum, keys.Table{{Read: func(_ *document.Value, fields document.Fields) {
		for _, name := range quorum.Names() {
			if v := fields.Get(name); v.Present() && (r.Verdict == Allow || r.Verdict == Deny) {
				v.KeyFaultf(`only an "ask" rule has approvers, and this is a rule to %s`, r.Verdict)
			}
		}
	}}})
}

func quorumKeys(q *domain.Quorum) keys.Table {
	return keys.Table{
		keys.Field("approvals", &q.Approvals, keys.Int(1, maxApprovals).Default(1), "How many different people [must approve](approvers.md).").OmitDefault(),
		keys.Field("group", &q.Group, keys.Label, "The group that each approver must be in.").OmitDefault(),
		keys.Field("excludeOrderer", &q.ExcludeOrderer, keys.Bool.Default(false), "With `true`, whoever ordered the work cannot approve.").OmitDefault(),
	}
}

// verdictKey is the key that holds the condition of a rule with this verdict.
func (r *Rule) verdictKey(verdict Verdict, doc string) keys.Row {
	var when *expression.Expression
	if r.Verdict == verdict {
		when = r.When
	}
	set := func(when *expression.Expression) { r.When = cmp.Or(when, r.When) }
	condition := keys.Scalar(readCondition, (*expression.Expression).String, keys.Schema{Types: []string{"string", "boolean"}})
	return keys.Key(string(verdict), when, set, condition, doc).OmitDefault()
}

func readCondition(v *document.Value) *expression.Expression { return language().Condition(v) }

// keyExpression is CEL that names something.
func keyExpression() keys.Type[*expression.Expression] {
	read := func(v *document.Value) *expression.Expression { return language().Value(v) }
	return keys.Scalar(read, (*expression.Expression).String, keys.Schema{Type: "string"})
}
