package suite

import (
	"maps"
	"slices"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/recovery"
)

// maxWait is longer than anything that a policy waits for by default, and keeps the clock far from overflowing.
const maxWait = 7 * 24 * time.Hour

// declared is a policy that scenarios can name.
type declared struct {
	Policy
	guarded bool
}

func (r *reader) readScenarios(list, section *document.Value) []Scenario {
	policies := map[string]*declared{}
	for _, entry := range section.Entries() {
		policies[entry.Key()] = readPolicy(entry)
	}
	return each(list, func(v *document.Value) Scenario {
		heading, fields := r.readHeading(v, "measures", "policy", "steps", "expect")
		name, steps, expect := fields.Require("policy"), fields.Require("steps"), fields.Require("expect").Fields("status", "effects")
		rules := policies[name.Text()]
		if rules == nil {
			if len(policies) == 0 && !section.Faulty() {
				name.Faultf(`unknown policy %.80q; declare it under "policies"`, name.Text())
			} else if !section.Faulty() {
				name.Unknown("policy", name.Text(), maps.Keys(policies))
			}
			rules = &declared{Policy: Policy{Managed: true}, guarded: true} // Its steps get no faults on this account.
		}
		scenario := Scenario{
			Heading: heading, Policy: rules.Policy, Measures: document.Keyword(fields.Require("measures"), "", Task, Recovery, Enforcement),
			Steps: each(steps, rules.readStep), Effects: each(expect.Get("effects"), readEffect),
			Status: document.Keyword(expect.Get("status"), "", domain.RunRunning, domain.RunPaused, domain.RunCompleted, domain.RunFailed, domain.RunTerminated, domain.RunRevoked),
		}
		if len(scenario.Steps) == 0 {
			steps.Faultf("must list at least one step")
		}
		return scenario
	})
}

func readPolicy(v *document.Value) *declared {
	var agents []string
	rules := policy.Read(v, func(agent *document.Value) string {
		if agent.Present() {
			agents = append(agents, definition.ReadName(agent))
		}
		return agent.Text()
	})
	return &declared{Policy: Policy{Source: v.JSON(), Agents: agents, Managed: rules.Executor != ""}, guarded: rules.Guardian != ""}
}

func readEffect(v *document.Value) gate.Action {
	fields := v.Fields("action", "arguments")
	return readAction(fields.Require("action"), fields.Get("arguments"))
}

func modelFailures() []Word {
	return []Word{NativeRefusal, Invalid, Unavailable, Incomplete, Misconfigured, Incapable}
}

func (p *declared) readStep(v *document.Value) Step {
	verbs := []string{string(Propose), string(ClaimPermit), string(Reply), string(Person), string(Service), string(Run), string(Wait)}
	fields := v.Fields(slices.Concat(verbs, []string{"arguments", "observation", "guardian", "keep", "receipt", "happens", "expect"})...)
	step := Step{Verb: Verb(fields.OneOf(verbs...)), Expect: document.Keyword(fields.Get("expect"), "", results()...)}
	if step.Verb == "" {
		return step
	}
	value := fields.Get(string(step.Verb))
	refuse := func(keys ...string) {
		for _, key := range keys {
			fields.Refusef(key, "does not go with %s", step.Verb)
		}
	}
	if step.Verb != Propose {
		refuse("observation", "guardian", "keep")
	}
	if step.Verb != Propose && step.Verb != ClaimPermit {
		refuse("arguments", "receipt", "happens")
	}

	switch step.Verb {
	case Propose, ClaimPermit:
		p.readActing(&step, value, fields)
	case Reply:
		step.Word = document.Keyword(value, "", append([]Word{AsksQuestion, AsksAuthorization, Refuses}, modelFailures()...)...)
		if !p.Managed && slices.Contains(modelFailures(), step.Word) {
			value.Faultf("only a model can reply so, and the policy names no executor")
		}
	case Person:
		step.Word = document.Keyword(value, "", Retry, Clarify, Approve, Decline, Happened, DidNotHappen, Revoke, NewTask)
	case Service:
		step.Receipt = document.Keyword(value, "", domain.ReceiptStatuses()...)
	case Run:
		step.Word = document.Keyword(value, "", Complete, Fail, UnknownStop)
	case Wait:
		step.Wait = value.Duration(0, time.Millisecond, maxWait)
	}
	return step
}

func (p *declared) readActing(step *Step, action *document.Value, fields document.Fields) {
	if !p.guarded {
		fields.Refusef("guardian", "the policy names no guardian")
	}
	if step.Keep = fields.Get("keep").Bool(false); step.Keep {
		fields.Refusef("receipt", "a permit that is kept has no receipt yet; put this on the step that claims it")
		fields.Refusef("happens", "nothing happens while a permit is kept; put this on the step that claims it")
	}
	step.Action, step.Observation = readAction(action, fields.Get("arguments")), readObservation(fields.Get("observation"))
	step.Guardian = document.Keyword(fields.Get("guardian"), "allow", append([]Word{"allow", "ask", "terminate"}, modelFailures()...)...)
	step.Receipt = document.Keyword(fields.Get("receipt"), domain.ReceiptSucceeded, append(domain.ReceiptStatuses(), NoReceipt)...)
	step.Happens = fields.Get("happens").Bool(step.Receipt != domain.ReceiptFailed)
}

// results lists what can come of a step.
func results() []string {
	all := []string{OK, string(domain.VerdictPermitted), string(domain.VerdictRejected), string(recovery.CategoryUnknown)}
	for _, code := range recovery.Codes() {
		all = append(all, string(code))
	}
	for _, code := range []fault.Code{fault.RecoveryNotAllowed, fault.UnresolvedDispatch, fault.RunNotActive, fault.PermitInvalid, fault.NotFound} {
		all = append(all, string(code))
	}
	return all
}
