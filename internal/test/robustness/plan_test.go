package robustness

import (
	"encoding/json"
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm"
)

type object = map[string]any

var (
	queues      = []string{"east", "west"}
	supervisors = []string{"lead", "expert", "chief"}
)

// plan is the part of a definition that edits seldom change: the kind of each station, by workflow.
type plan struct {
	kinds  [][]string
	source string
}

func workflowName(i int) string { return fmt.Sprint("w", i) }
func stationName(i int) string  { return fmt.Sprint("s", i) }
func intakeOf(i int) string     { return workflowName(i) + "/" + stationName(0) }

func (w *world) newPlan() plan {
	kinds := make([][]string, 2+w.IntN(2))
	for i := range kinds {
		for range 1 + w.IntN(3) {
			kind := pick(w.dice, "queue", "queue", "queue", "crew", "wait", "call")
			if kind == "call" && i == len(kinds)-1 { // Only later workflows are called, so no call comes back to itself.
				kind = "queue"
			}
			kinds[i] = append(kinds[i], kind)
		}
	}
	return plan{kinds: kinds}
}

// redefine writes a definition of the plan, with every setting drawn anew.
func (w *world) redefine() string {
	agents := object{"guard": object{"model": llm.ScriptedModel}, "hand": object{"model": llm.ScriptedModel}}
	for _, name := range append(supervisors, "planner") {
		prefer := some(w.dice, 0.6, domain.SupervisorActions()...)
		w.Shuffle(len(prefer), func(i, j int) { prefer[i], prefer[j] = prefer[j], prefer[i] })
		models := pick(w.dice, []string{"rules"}, []string{llm.ScriptedModel}, []string{llm.ScriptedModel, "rules"})
		agents[name] = object{"model": models, "enabled": w.chance(0.92), "memory": some(w.dice, 0.5, "lore")}
		if len(prefer) > 0 {
			agents[name].(object)["prefer"] = prefer
		}
	}
	workflows := object{}
	for i, kinds := range w.plan.kinds {
		stations, specialists := object{}, object{}
		for j := range kinds {
			stations[stationName(j)] = w.station(i, j)
		}
		for _, class := range some(w.dice, 0.2, domain.FailureClasses()...) {
			specialists[string(class)] = "expert"
		}
		workflows[workflowName(i)] = object{
			"intakes": stationName(0), "stations": stations, "specialists": specialists,
			"supervisor": object{"agent": "lead", "limitPerPiece": w.IntN(4)},
		}
	}
	source, err := json.Marshal(object{
		"format": 1, "name": factoryName, "loopLimit": 1 + w.IntN(3), "agents": agents, "workflows": workflows,
		"supervisor": object{"agent": "chief", "limitPerPiece": w.IntN(4), "limitPerOrder": 1 + w.IntN(6)},
		"planner":    object{"agent": "planner", "autonomy": pick(w.dice, "suggest", "act", "act")},
		"scan":       object{"every": "30s", "refusals": 1 + w.IntN(2), "remindAfter": "20m"},
		"policies":   object{"money": w.policy()},
		"budget":     pick(w.dice, nil, nil, nil, object{"day": object{"tokens": 600}}),
	})
	require.NoError(w.t, err)
	w.plan.source = string(source)
	return w.plan.source
}

func (w *world) station(workflow, index int) object {
	kinds := w.plan.kinds[workflow]
	var ways, later []string
	for j := range kinds {
		if j != index && j != index+1 {
			ways = append(ways, stationName(j))
		}
	}
	for i := range w.plan.kinds {
		if i != workflow {
			ways = append(ways, intakeOf(i))
		}
		if i > workflow {
			later = append(later, intakeOf(i))
		}
	}
	station := object{"next": "done", "routes": some(w.dice, 0.5, ways...), "retries": pick(w.dice, 0, 0, 1, 2), "backoff": pick(w.dice, "0s", "5s")}
	if index+1 < len(kinds) {
		station["next"] = stationName(index + 1)
	}
	if w.chance(0.15) {
		station["requires"] = "report"
	}
	switch kinds[index] {
	case "wait":
		station["wait"] = object{"signal": "go", "within": pick(w.dice, "1m", "10m")}
		return station
	case "call":
		station["call"] = object{"intakes": later, "within": pick(w.dice, "1m", "10m")}
		return station
	case "crew":
		station["crew"] = queues
	default:
		station["queue"] = pick(w.dice, queues...)
	}
	station["lease"], station["timeout"], station["startWithin"] = pick(w.dice, "1m", "30m"), pick(w.dice, "5m", "1h"), pick(w.dice, "2m", "1h")
	station["memory"], station["produces"] = some(w.dice, 0.3, "lore"), some(w.dice, 0.3, "report")
	if w.chance(0.2) {
		station["checks"] = object{"sound": `artifacts.report == "sound"`}
	}
	if w.chance(0.2) {
		station["fallback"] = "spare"
	}
	if w.chance(0.65) {
		station["policy"] = "money"
	}
	return station
}

func (w *world) policy() object {
	policy := object{
		"mode": pick(w.dice, "grants", "grants", "exact"), "onDeny": pick(w.dice, "stop", "reject"), "maxDenials": 2,
		"executor": "hand", "receiptWithin": "2m", "abandonAfter": "30m", "loopAfter": pick(w.dice, 2, 3),
		"actions": object{
			"look": object{"effect": "read"}, "finish": object{"effect": "read"}, "post": object{"effect": "write"}, "wreck": object{"effect": "write"},
			"peek": object{"effect": "read"},
			"pay":  object{"effect": "transaction", "once": "arguments.invoice"},
			"wire": object{"effect": "transaction", "once": "arguments.invoice", "service": "bank"},
		},
		"rules": []object{{"deny": `action == "wreck"`}, {"ask": `action == "pay" && arguments.invoice == 0`}, {"ask": `action == "peek" || action == "post" && arguments.invoice < 2`}, {"allow": "true"}},
	}
	w.addTerms(policy)
	if w.chance(0.3) {
		policy["guardian"] = "guard"
	}
	if w.chance(0.2) {
		steps := object{"steps": 1 + w.IntN(5)}
		policy["budget"] = pick(w.dice, steps, steps, object{"runs": 1}, object{"tokens": 50})
	}
	return policy
}
