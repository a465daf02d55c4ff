package simulate

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/policy"
)

const maxScenarioBytes = 256 << 10

// reader fills in a scenario, and records faults in its document.
type reader struct {
	*Scenario
	// keys are those of the ordered items, and of the items in scripted plans.
	keys     map[string]bool
	stations map[string]*definition.Station
	// nothing is a mapping in which every key is absent.
	nothing document.Fields
}

// Read checks a scenario against a factory, and returns all its faults at once.
func Read(source []byte, factory *definition.Factory) (*Scenario, error) {
	doc, err := document.Read("the scenario", source, maxScenarioBytes)
	if err != nil {
		return nil, err
	}
	fields := doc.Root().Fields("items", "goal", "budget", "autonomy", "until", "results", "replies", "person", "expect")
	r := reader{Scenario: &Scenario{factory: factory}, keys: map[string]bool{}, stations: map[string]*definition.Station{}, nothing: fields.Get("").Fields("")}
	for _, station := range factory.Stations() {
		r.stations[station.Route().String()] = station
	}
	r.order = work.OrderRequest{
		Factory:  factory.Name,
		Goal:     cmp.Or(fields.Get("goal").Prose(), "The simulated order"),
		Items:    r.readItems(fields.Require("items")),
		Budget:   readBudget(fields.Get("budget")),
		Autonomy: document.Keyword(fields.Get("autonomy"), "", domain.Autonomies()...),
	}
	r.until = fields.Get("until").Duration(document.MaxDuration, 0, document.MaxDuration)
	r.readReplies(fields.Get("replies")) // First, since a plan adds keys.
	r.readResults(fields.Get("results"))
	r.readChoices(fields.Get("person"))
	r.readChecks(fields.Get("expect"))
	if err := doc.Err(); err != nil {
		return nil, err
	}
	return r.Scenario, nil
}

// readItems leaves the rules for items to the code that orders work, and places its faults.
func (r reader) readItems(list *document.Value) []work.ItemSpec {
	values := list.Items()
	if len(values) == 0 || len(values) > MaxItems {
		list.Faultf("must list from 1 to %d items", MaxItems)
		return nil
	}
	var items []work.ItemSpec
	places := map[string]*document.Value{}
	for i, value := range values {
		fields := value.Fields("key", "intake", "title", "input", "dependsOn")
		key := fields.Require("key").Text()
		items = append(items, work.ItemSpec{
			Key: key, Intake: fields.Require("intake").Text(), Title: cmp.Or(fields.Get("title").Prose(), strings.TrimSpace(key), "An item"),
			Input: fields.Get("input").JSON(), DependsOn: fields.Get("dependsOn").Texts(),
		})
		r.keys[key] = true
		at := "items[" + strconv.Itoa(i) + "]."
		for _, name := range []string{"key", "intake", "dependsOn"} {
			places[at+name] = fields.Get(name)
		}
		for j, dependency := range fields.Get("dependsOn").Items() {
			places[at+"dependsOn["+strconv.Itoa(j)+"]"] = dependency
		}
	}
	for _, found := range work.CheckItems(r.factory, items, nil) {
		cmp.Or(places[found.Path], list).Faultf("%s", found.Message)
	}
	return items
}

func readBudget(v *document.Value) *budget.Input {
	caps := policy.ReadBudget(v)
	input := &budget.Input{Runs: caps.Runs, Steps: caps.Steps, Tokens: caps.Tokens, Cost: caps.Cost.Decimal()}
	if caps.Time != nil {
		input.Time = new(document.FormatDuration(*caps.Time))
	}
	return input
}

func readDelay(v *document.Value) time.Duration { return v.Duration(0, 0, document.MaxDuration) }

// line is a line of a script: a mapping, or a single value that stands for the first of its keys.
type line struct {
	document.Fields
	first *document.Value
}

// readLine also fills in the line's scriptLine.
func (r reader) readLine(v *document.Value, c *scriptLine, keys ...string) line {
	*c = scriptLine{path: v.Path(), times: 1}
	r.scriptLines = append(r.scriptLines, c)
	if !v.IsMapping() {
		return line{Fields: r.nothing, first: v}
	}
	fields := v.Fields(append(keys, "times")...)
	if times := fields.Get("times"); strings.EqualFold(times.Text(), "always") {
		c.times = always
	} else {
		c.times = times.Int(1, 1, MaxSteps)
	}
	if item := fields.Get("item"); item.Present() {
		c.item = r.checkKey(item, item.Text())
	}
	return line{Fields: fields, first: fields.Get(keys[0])}
}

// linesOf lets a script of one line be written without its dash.
func linesOf(v *document.Value) []*document.Value {
	if v.IsMapping() {
		return []*document.Value{v}
	}
	return v.Items()
}

// isKey also knows the keys that the rules planner makes, by numbering one that it covers.
func (r reader) isKey(key string) bool {
	stem := strings.TrimRight(key, "0123456789")
	covered, numbered := strings.CutSuffix(stem, "-")
	return r.keys[key] || (numbered && stem != key && len(key) <= work.MaxKeyLength && r.isKey(covered))
}

func (r reader) checkKey(v *document.Value, key string) string {
	if !r.isKey(key) && len(r.keys) > 0 {
		v.Unknown("item", key, maps.Keys(r.keys))
	}
	return key
}

// checkStation returns the station that v names as "workflow/station", or nil.
func (r reader) checkStation(v *document.Value, name string) *definition.Station {
	if r.stations[name] == nil {
		v.Unknown("station", name, maps.Keys(r.stations))
	}
	return r.stations[name]
}
