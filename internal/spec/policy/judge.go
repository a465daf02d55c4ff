package policy

import (
	"cmp"
	"encoding/json"
	"fmt"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/interpreter"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/expression"
)

// Situation is what rules know besides the proposal.
type Situation struct {
	// Observation is an object with any of url, text, data and image, or nil.
	Observation json.RawMessage
	// Card is nil for a run that stands alone.
	Card      *expression.Card
	Workspace string
	// Contained is the worker's word that its wall holds the run's program.
	Contained bool
}

// Ruling is what a policy says of a proposal.
type Ruling struct {
	Verdict Verdict
	// Reason says why the proposal is denied or must be asked about.
	Reason string
	// Unlisted is whether the action is missing from the catalog, which is a denial.
	Unlisted bool
	// ByRules is whether the verdict came from the rules or a total, and not from the catalog, the schema,
	// the origins or the once key. Only such a verdict is waived where the policy is not enforced.
	ByRules bool
	// Effect is the strictest that a matching rule sets, or else the action's own.
	// A denial has one too.
	Effect Effect
	// NeedsGuardian is whether the policy names a guardian, and some matching allow or ask
	// rule does not waive it.
	NeedsGuardian bool
	// Once is the once key, or empty if the action has none. The rules do not affect it.
	Once string
	// Service names who must confirm the action besides its executor. It may be empty.
	Service string
	// Asks are all the ask rules that hold, where Reason is only that of the first.
	Asks []Rule
	// Quorums are those of the matching ask rules that count people.
	Quorums []domain.Quorum
	// Amounts are what the proposal would add to the policy's totals. None is zero.
	Amounts []Amount
}

// Judge applies the catalog, the action's schema, the origins, the once key and the rules, and works out
// what each total would count. The same inputs always give the same ruling. A nil policy lists nothing.
func (p *Policy) Judge(proposal Proposal, in Situation) Ruling {
	if !p.Lists(proposal.Action) {
		reason := fmt.Sprintf("the policy does not list the action %q", proposal.Action)
		return Ruling{Verdict: Deny, Reason: reason, Unlisted: true, Effect: defaultEffect}
	}
	action := cmp.Or(p.Actions[proposal.Action], p.Actions[AnyAction])
	refuse := func(err error) Ruling {
		return Ruling{Verdict: Deny, Reason: err.Error(), Effect: action.Effect, Service: action.Service}
	}
	e, err := newEvaluator(proposal, action.Effect, in)
	if err != nil {
		return refuse(err)
	}
	if err := action.Arguments.check(e.arguments); err != nil {
		return refuse(err)
	}
	if err := p.checkOrigins(proposal, in); err != nil {
		return refuse(err)
	}
	once, err := e.key("the once key", action.Once)
	if err != nil {
		return refuse(err)
	}
	found := e.tryRules(p.Rules)
	verdict, reason := found.verdict(proposal.Action, e.unknown)
	amounts, err := e.amounts(p.Totals)
	if err != nil && verdict != Deny {
		verdict, reason = Deny, err.Error()
	}
	return Ruling{
		Verdict:       verdict,
		Reason:        reason,
		ByRules:       true,
		Effect:        found.effect(action.Effect),
		NeedsGuardian: p.Guardian != "" && found.needGuardian(),
		Once:          once,
		Service:       action.Service,
		Asks:          found.asks(),
		Quorums:       found.quorums(),
		Amounts:       amounts,
	}
}

// match is a rule that held, or that could not be evaluated.
type match struct {
	Rule
	// number counts the policy's rules from 1.
	number int
	err    error
	// doubtful marks a rule that failed, or an allow rule that held of a command which cannot
	// be known. It can make a ruling stricter, but never milder.
	doubtful bool
}

type matches []match

// tryRules evaluates every rule, so that their order decides nothing but which reason is given.
func (e *evaluator) tryRules(rules []Rule) matches {
	var found matches
	for i, rule := range rules {
		if holds, err := rule.When.HoldsIn(e.scope); holds || err != nil {
			found = append(found, match{Rule: rule, number: i + 1, err: err})
		}
	}
	// Whichever rule read the unknown command, it bars every allow rule: a deny rule that
	// found nothing in it has not cleared it.
	for i, m := range found {
		found[i].doubtful = m.err != nil || m.Verdict == Allow && e.unknown != "" && !e.restsOnTheWall(m.Rule)
	}
	return found
}

// restsOnTheWall reports whether a rule that held would not have, had the run not been contained.
// Its author relies on the wall, which holds whatever a command turns out to be.
func (e *evaluator) restsOnTheWall(rule Rule) bool {
	if !e.contained {
		return false
	}
	without, err := cel.NewActivation(expression.Values{"contained": false})
	if err != nil {
		return false
	}
	holds, err := rule.When.HoldsIn(interpreter.NewHierarchicalActivation(e.scope, without))
	return err == nil && !holds
}

func (found matches) first(verdict Verdict) (match, bool) {
	for _, m := range found {
		if m.Verdict == verdict && !m.doubtful {
			return m, true
		}
	}
	return match{}, false
}

func (found matches) verdict(action, unknown string) (Verdict, string) {
	if m, ok := found.first(Deny); ok {
		return Deny, cmp.Or(m.Reason, m.name()+" denies this")
	}
	for _, m := range found {
		if m.err != nil {
			return Deny, fmt.Sprintf("%s cannot be evaluated: %s", m.name(), excerpt(m.err.Error()))
		}
	}
	if m, ok := found.first(Ask); ok {
		return Ask, cmp.Or(m.Reason, m.name()+" asks for approval")
	}
	if _, ok := found.first(Allow); ok {
		return Allow, ""
	}
	if unknown != "" {
		return Deny, fmt.Sprintf("no rule can allow a command that cannot be known from its text, and this one has %s; spell it out", unknown)
	}
	return Deny, fmt.Sprintf("no rule allows this use of %q", action)
}

func (found matches) effect(own Effect) Effect {
	var set, floor Effect
	for _, m := range found {
		if m.doubtful {
			floor = Stricter(floor, m.Effect)
		} else {
			set = Stricter(set, m.Effect)
		}
	}
	return Stricter(cmp.Or(set, own), floor)
}

func (found matches) asks() (all []Rule) {
	for _, m := range found {
		if m.Verdict == Ask {
			m.Reason = cmp.Or(m.Reason, m.name())
			all = append(all, m.Rule)
		}
	}
	return all
}

func (found matches) quorums() (all []domain.Quorum) {
	for _, m := range found {
		if m.Quorum.CountsPeople() {
			all = append(all, m.Quorum)
		}
	}
	return all
}

func (found matches) needGuardian() bool {
	for _, m := range found {
		if m.Verdict != Deny && m.Guardian {
			return true
		}
	}
	return false
}

func (m match) name() string {
	return fmt.Sprintf("rule %d (%s: %s)", m.number, m.Verdict, excerpt(m.When.Text))
}
