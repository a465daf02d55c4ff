package definition

import (
	"cmp"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

// workerKeys are the keys that need a worker, which a wait or a call does not have.
func workerKeys() []string {
	return []string{"produces", "checks", "memory", "policy", "fallback", "lease", "startWithin", "timeout"}
}

func (p *parser) readStation(v *document.Value, workflow string) *Station {
	if strings.EqualFold(v.Key(), "done") {
		v.KeyFaultf(`a station cannot be named "done", which is the route that finishes a card`)
	}
	fields := v.Fields(append(
		[]string{"queue", "crew", "wait", "call", "next", "routes", "requires", "accepts", "retries", "backoff", "retryOn"},
		workerKeys()...)...)
	kind := fields.OneOf("queue", "crew", "wait", "call")
	if kind == "wait" || kind == "call" {
		for _, key := range workerKeys() {
			fields.Refusef(key, "a %s station has no worker, so %q does not apply to it", kind, key)
		}
		fields.Require("next")
	}

	route := func(v *document.Value) Route { return p.readRoute(v, workflow) }
	station := &Station{
		Workflow: workflow,
		Name:     readKey(v),

		Queue: ReadName(fields.Get("queue")),
		Crew:  readCrew(fields.Get("crew")),
		Wait:  readWait(fields.Get("wait")),
		Call:  p.readCall(fields.Get("call"), workflow),

		Memory: readDistinct(fields.Get("memory"), ReadName),
		Policy: readReference(fields.Get("policy"), "policy", p.policies, p.factory.Policies),

		Requires: readDistinct(fields.Get("requires"), readArtifact),
		Accepts:  readCondition(fields.Get("accepts")),
		Produces: readDistinct(fields.Get("produces"), readArtifact),
		Checks:   readChecks(fields.Get("checks")),

		Retries:     fields.Get("retries").Int(0, 0, maxRounds),
		Backoff:     fields.Get("backoff").Duration(defaultBackoff, 0, document.MaxDuration),
		RetryOn:     readRetryOn(fields.Get("retryOn")),
		Fallback:    ReadName(fields.Get("fallback")),
		Lease:       readDuration(fields.Get("lease"), defaultLease),
		StartWithin: readDuration(fields.Get("startWithin"), defaultStartWithin),
		Timeout:     readDuration(fields.Get("timeout"), defaultTimeout),

		Next:   route(fields.Get("next")),
		Routes: readDistinct(fields.Get("routes"), route),
	}
	if routes := fields.Get("routes"); !v.Faulty() && !fields.Has("next") && len(routes.Items()) == 0 && !routes.Faulty() {
		v.KeyFaultf(`needs a way out: set "next" (to "done", if the work ends here) or "routes"`)
	}
	return station
}

// readCrew allows a queue twice, for a member that takes two turns.
func readCrew(v *document.Value) []string {
	var crew []string
	for _, item := range v.Items() {
		crew = append(crew, ReadName(item))
	}
	if v.Present() && len(crew) == 0 {
		v.Faultf("a crew needs at least one queue")
	}
	return crew
}

func readWait(v *document.Value) *Wait {
	if !v.Present() {
		return nil
	}
	fields := v.Fields("signal", "within")
	return &Wait{Signal: ReadName(fields.Require("signal")), Within: readDuration(fields.Get("within"), defaultWithin)}
}

func (p *parser) readCall(v *document.Value, workflow string) *Call {
	if !v.Present() {
		return nil
	}
	fields := v.Fields("intakes", "within")
	call := &Call{Within: readDuration(fields.Get("within"), defaultWithin)}
	intakes := fields.Require("intakes")
	called := map[Route]bool{}
	for _, item := range intakes.Items() {
		intake := p.readCalled(item, workflow)
		if called[intake] {
			item.Faultf("%q is already in this call", intake)
		}
		called[intake] = true
		call.Intakes = append(call.Intakes, intake)
	}
	if len(call.Intakes) == 0 {
		intakes.Faultf("a call needs at least one intake")
	}
	return call
}

func readChecks(v *document.Value) []Check {
	var checks []Check
	for _, entry := range v.Entries() {
		if !document.IsLabel(entry.Key()) {
			entry.KeyFaultf(document.NotLabel)
		}
		if !entry.Present() {
			entry.Faultf(`needs a condition, such as artifacts.tests == "pass"`)
		}
		checks = append(checks, Check{Name: entry.Key(), Condition: readCondition(entry)})
	}
	slices.SortFunc(checks, func(a, b Check) int { return cmp.Compare(a.Name, b.Name) })
	return checks
}

func readRetryOn(v *document.Value) []domain.FailureClass {
	if !v.Present() {
		return defaultRetryOn()
	}
	return readDistinct(v, func(item *document.Value) domain.FailureClass {
		return document.Keyword(item, "", domain.FailureClasses()...)
	})
}
