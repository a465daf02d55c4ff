package definition

import (
	"cmp"
	"slices"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/keys"
)

func (l *layout) stationKeys(s *Station) keys.Table {
	kinds, worker := l.kindKeys(s), l.workerKeys(s)
	checkKind := func(kind string, fields document.Fields) {
		if kind == "wait" || kind == "call" {
			for _, key := range worker.Names() {
				fields.Refusef(key, "a %s station has no worker, so %q does not apply to it", kind, key)
			}
			fields.Require("next")
		}
	}
	first := keys.Table{
		keys.OneOf(kinds.Names(), checkKind),
		named(&s.Name),
		{Read: func(*document.Value, document.Fields) { s.Workflow = l.workflow.Name }},
	}
	return slices.Concat(first, kinds, l.commonKeys(s), worker)
}

// kindKeys say what a station does. It has exactly one of them.
func (l *layout) kindKeys(s *Station) keys.Table {
	return keys.Table{
		keys.Field("queue", &s.Queue, nameType, "Workers on this queue do the work.").OmitDefault(),
		// A queue may be there twice, for a member that takes two turns.
		keys.Field("crew", &s.Crew, keys.List(nameType).NonEmpty("a crew needs at least one queue"), "Queues that take turns in one run.").OmitDefault(),
		keys.Field("wait", &s.Wait, keys.Optional(keys.Section((*Wait).keys)), "Holds the card until a signal arrives.").OmitDefault(),
		keys.Field("call", &s.Call, keys.Optional(keys.Section(l.callKeys)), "Opens child cards, and waits for them all.").OmitDefault(),
	}
}

// commonKeys are for a station of any kind.
func (l *layout) commonKeys(s *Station) keys.Table {
	route := routeType(l.readRoute)
	retryOn := []domain.FailureClass{domain.ClassRuntime, domain.ClassWorker}
	return keys.Table{
		keys.Field("next", &s.Next, route,
			"The route that a finished card takes: `station`, `workflow/intake`, `factory:workflow/intake` or `done`."),
		keys.Field("routes", &s.Routes, keys.Distinct(route), "Other routes, for a worker or a supervisor to name."),
		{Read: requireWayOut, Describe: func(station *keys.Schema) { station.AnyOf = keys.Requiring("next", "routes") }},
		keys.Field("requires", &s.Requires, keys.Set(artifactType), "Artifacts that an arriving card must have."),
		keys.Field("accepts", &s.Accepts, conditionType,
			"A [condition](#conditions) on an arriving card and its artifacts. Without one, any card is accepted."),
		keys.Field("retries", &s.Retries, keys.Int(0, maxRounds).Default(0), "How often a failed run is tried again before anyone is asked."),
		keys.Field("backoff", &s.Backoff, keys.DurationOrZero.Default(2*time.Second), "The delay before a retry. It may be `0s`."),
		keys.Field("retryOn", &s.RetryOn, keys.Set(keys.Keyword(domain.FailureClasses()...)).Default(retryOn),
			"The classes of failure that get retries and the fallback."),
	}
}

// workerKeys need a worker, which a wait or a call does not have.
func (l *layout) workerKeys(s *Station) keys.Table {
	return keys.Table{
		keys.Field("produces", &s.Produces, keys.Set(artifactType), "Artifacts that each run must make."),
		keys.Field("checks", &s.Checks, checksType, "[Conditions](#conditions) on the run's own artifacts, by name."),
		keys.Field("memory", &s.Memory, keys.Distinct(nameType), "The memory notes that the worker is given."),
		keys.Field("policy", &s.Policy, nameType.ReadBy(l.readPolicy), "The policy that judges the worker's actions."),
		keys.Field("fallback", &s.Fallback, nameType, "A queue that gets one go after the retries."),
		keys.Field("lease", &s.Lease, keys.Duration.Default(30*time.Second), "How long a run lasts without a heartbeat."),
		keys.Field("startWithin", &s.StartWithin, keys.Duration.Default(10*time.Minute), "How long a run may stay unclaimed on an idle queue."),
		keys.Field("timeout", &s.Timeout, keys.Duration.Default(time.Hour), "How long a run may take."),
		keys.Field("silence", &s.Silence, keys.DurationOrZero.Default(0), "How long a run may show no output and no action. `0s` is no limit.").OmitDefault(),
	}
}

func requireWayOut(station *document.Value, fields document.Fields) {
	if routes := fields.Get("routes"); !station.Faulty() && !fields.Has("next") && len(routes.Items()) == 0 && !routes.Faulty() {
		station.KeyFaultf(`needs a way out: set "next" (to "done", if the work ends here) or "routes"`)
	}
}

func withinKey(field *time.Duration) keys.Row {
	return keys.Field("within", field, keys.Duration.Default(24*time.Hour).Spelled("24h"), "How long to wait.")
}

func (w *Wait) keys() keys.Table {
	return keys.Table{keys.Field("signal", &w.Signal, nameType, "The signal's name.").Required(), withinKey(&w.Within)}
}

func (l *layout) callKeys(c *Call) keys.Table {
	called := map[Route]bool{}
	intake := routeType(func(v *document.Value) Route {
		route := l.readCalled(v)
		if called[route] {
			v.Faultf("%q is already in this call", route)
		}
		called[route] = true
		return route
	})
	return keys.Table{
		keys.Field("intakes", &c.Intakes, keys.List(intake).NonEmpty("a call needs at least one intake"),
			"Intakes of this factory, as `workflow/station`. Each gets a card.").Required(),
		withinKey(&c.Within),
	}
}

var (
	checkType = keys.Type[Check]{
		Read:    readCheck,
		Outline: func(c Check) keys.Node { return conditionType.Outline(c.Condition) },
		Schema:  conditionType.Schema,
	}
	checksType = keys.Entries(keys.Label.Schema, checkType, func(c Check) string { return c.Name }).Then(func(checks []Check) {
		slices.SortFunc(checks, func(a, b Check) int { return cmp.Compare(a.Name, b.Name) })
	})
)

func readCheck(v *document.Value) Check {
	if !document.IsLabel(v.Key()) {
		v.KeyFaultf(document.NotLabel)
	}
	if !v.Present() {
		v.Faultf(`needs a condition, such as artifacts.tests == "pass"`)
	}
	return Check{Name: v.Key(), Condition: readCondition(v)}
}
