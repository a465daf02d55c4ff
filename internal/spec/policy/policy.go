// Package policy describes what a run may do: a catalog of actions, rules and a budget.
// It judges proposals against them, and does no I/O.
package policy

import (
	"slices"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/expression"
)

// AnyAction is the name in a catalog that stands for every unlisted action.
const AnyAction = "*"

// Finish is the action that ends a managed run.
const Finish = "finish"

// Policy is a checked policy, with its defaults filled in. It is shared between goroutines
// and never changes.
type Policy struct {
	Mode   Mode
	OnDeny OnDeny
	AskIn  AskIn
	// MaxDenials is how many proposals Reject turns down before the run stops.
	MaxDenials int
	// LoopAfter is how often calls may fail alike before the agent is told that it loops. Zero looks for no loop.
	LoopAfter int
	// Enforce is false where the verdicts of rules and guardian are only recorded.
	Enforce bool
	// Guardian is an agent's name, or empty.
	Guardian string
	// Executor is the name of the agent whose model proposes the actions of a managed run, or empty.
	Executor string
	// Origins are the only ones that a managed run's browser may reach, sorted.
	Origins       []string
	Budget        domain.Budget
	ReceiptWithin time.Duration
	// PermitLifetime is how long a permit can be used.
	PermitLifetime time.Duration
	// ApprovalLifetime is how long an approval can be used.
	ApprovalLifetime time.Duration
	// AbandonAfter is how long a run with no card may go without a request.
	AbandonAfter time.Duration
	Actions      map[string]*Action
	// Rules are in the order declared.
	Rules  []Rule
	Totals []*Total

	digest    func() string
	readsCard func() bool
}

// Action is an entry in the catalog.
type Action struct {
	Effect Effect
	// Arguments is nil where any arguments fit.
	Arguments *Schema
	// Once gives the key that is let through only once. It may be nil.
	Once *expression.Expression
	// Service names who must confirm the action besides its executor. It may be empty.
	Service string
}

// Rule gives a verdict on the proposals that it matches.
type Rule struct {
	Verdict Verdict
	When    *expression.Expression
	Reason  string
	// Guardian is false where a match needs no guardian's judgment.
	Guardian bool
	// Effect is empty where the rule leaves the action's own.
	Effect Effect
	// Quorum is who must answer an ask rule.
	Quorum domain.Quorum
}

// Mode is whether rules alone can let a transaction through.
type Mode string

// The modes.
const (
	Grants Mode = "GRANTS"
	Exact  Mode = "EXACT"
)

// OnDeny is what a denied proposal does to its run.
type OnDeny string

// The consequences of a denial.
const (
	Stop   OnDeny = "STOP"
	Reject OnDeny = "REJECT"
)

// AskIn is where a person answers the questions of a policy's rules.
type AskIn string

// The places. Conversation is for a run with no card whose agent can prompt its own user.
const (
	Inbox        AskIn = "INBOX"
	Conversation AskIn = "CONVERSATION"
)

// Verdict is what a rule says. Each is spelled as its key in a definition.
type Verdict string

// The verdicts.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

// Digest is equal for two policies exactly when they mean the same. A nil policy has the digest "".
func (p *Policy) Digest() string {
	if p == nil {
		return ""
	}
	return p.digest()
}

// ReadsCard reports whether a judgment may need the title or the input of the run's card. A nil policy needs neither.
func (p *Policy) ReadsCard() bool { return p != nil && p.readsCard() }

func (p *Policy) anyReadsCard() bool {
	var all []*expression.Expression
	for _, action := range p.Actions {
		all = append(all, action.Once)
	}
	for _, rule := range p.Rules {
		all = append(all, rule.When)
	}
	for _, total := range p.Totals {
		all = append(all, total.Sum, total.By)
	}
	return slices.ContainsFunc(all, func(e *expression.Expression) bool { return !e.ReadsOnly("card", "workflow", "station") })
}

// Lists reports whether the catalog has the action, by name or through "*". A nil policy lists none.
func (p *Policy) Lists(action string) bool {
	return p != nil && (p.Actions[action] != nil || p.Actions[AnyAction] != nil)
}
