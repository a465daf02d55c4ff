package simulate

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
)

func (r reader) readResults(v *document.Value) {
	r.results = map[definition.Route][]*stationResult{}
	for _, script := range v.Entries() {
		lines := linesOf(script)
		station := r.checkStation(script, script.Key())
		switch {
		case station == nil:
			continue
		case station.Call != nil:
			script.KeyFaultf("a call has no result of its own; script the stations that it calls")
			continue
		}
		for _, value := range lines {
			read := r.readRunResult
			if station.Wait != nil {
				read = r.readSignalResult
			}
			r.results[station.Route()] = append(r.results[station.Route()], read(value, station))
		}
	}
}

func (r reader) readSignalResult(v *document.Value, _ *definition.Station) *stationResult {
	made := &stationResult{}
	l := r.readLine(v, &made.scriptLine, "signal", "takes", "data", "item")
	if made.behaviour = document.Keyword(l.first, answers, answers, absent); made.behaviour == absent {
		l.refuse("a signal that is absent", "takes", "data")
	}
	made.takes, made.signalData = readDelay(l.Get("takes")), l.Get("data").JSON()
	return made
}

func (r reader) readRunResult(v *document.Value, station *definition.Station) *stationResult {
	made := &stationResult{artifacts: map[string]json.RawMessage{}}
	l := r.readLine(v, &made.scriptLine, "worker", "fail", "message", "retryAfter", "artifacts", "route", "takes", "tokens", "cost", "item", "queue")
	switch made.behaviour = document.Keyword(l.first, answers, answers, lost, hangs, absent); {
	case made.behaviour != answers:
		l.refuse("a worker that gives no result", "fail", "message", "retryAfter", "artifacts", "route", "takes", "tokens", "cost")
	case l.Has("fail") || l.Get("fail").IsNull():
		l.refuse("a failure", "artifacts", "route")
		made.failure = l.Require("fail").Prose()
		if err := work.CheckFailureCode(made.failure); err != nil {
			l.Get("fail").Faultf("%v", err)
		}
	default:
		l.refuse(`a result without "fail"`, "message", "retryAfter")
	}
	made.message, made.retryAfter, made.takes = l.Get("message").Prose(), readDelay(l.Get("retryAfter")), readDelay(l.Get("takes"))
	if tokens := l.Get("tokens"); tokens.Present() {
		made.usage.InputTokens = new(tokens.Int64(0, 0, math.MaxInt32))
	}
	made.usage.Cost = l.Get("cost").Money().Decimal()
	for _, artifact := range l.Get("artifacts").Entries() {
		made.artifacts[artifact.Key()] = artifact.JSON()
	}
	// A route that the station does not declare is the engine's to refuse.
	if route := l.Get("route"); route.Present() {
		to := definition.ParseRoute(route.Text(), station.Workflow)
		if made.route = to.String(); !to.Done && !to.IsDoor() {
			r.checkStation(route, made.route)
		}
	}
	if queue := l.Get("queue"); queue.Present() {
		queues := slices.Clone(station.Roster())
		if station.Fallback != "" {
			queues = append(queues, station.Fallback)
		}
		if made.queue = queue.Text(); !slices.Contains(queues, made.queue) {
			queue.Unknown("queue", made.queue, slices.Values(queues))
		}
	}
	return made
}

// refuse records a fault at each of the keys that the line has.
func (l line) refuse(what string, keys ...string) {
	for _, key := range keys {
		l.Refusef(key, "does not go with %s", what)
	}
}
