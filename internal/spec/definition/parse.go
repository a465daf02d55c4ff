package definition

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/policy"
)

const (
	// Format is the version of the file format that this build reads.
	Format = 1

	documentName = "the definition"
)

// Parse checks a factory file and returns all its faults at once. It refuses a file that is
// larger than maxBytes with its aliases expanded; 0 means [document.DefaultMaxBytes].
func Parse(source []byte, maxBytes int) (*Factory, error) {
	doc, err := document.Read(documentName, source, maxBytes)
	if err != nil {
		return nil, err
	}
	return parse(doc)
}

// ParseStored is [Parse] for a file that was accepted before. See [document.ReadStored].
func ParseStored(source []byte, maxBytes int) (*Factory, error) {
	doc, err := document.ReadStored(documentName, source, maxBytes)
	if err != nil {
		return nil, err
	}
	return parse(doc)
}

func parse(doc *document.Document) (*Factory, error) {
	if !doc.Root().Present() {
		doc.Root().Faultf(`the file is empty; a definition starts with "format: %d" and a name`, Format)
		return nil, doc.Err()
	}
	// A JSON file names its schema for an editor in a key, having no comments.
	forEditors := func(key string) bool { return key == "$schema" }
	fields := doc.Root().FieldsIgnoring(forEditors,
		"format", "name", "model", "loopLimit", "agents", "supervisor", "planner", "scan", "workflows", "policies")
	if err := checkFormat(doc, fields.Require("format")); err != nil {
		return nil, err
	}
	factory := readFactory(fields)
	if err := doc.Err(); err != nil {
		return nil, err
	}
	factory.Source = doc.Text()
	return factory, nil
}

// checkFormat returns an error for a newer format, whose other faults would be no faults at all.
func checkFormat(doc *document.Document, v *document.Value) error {
	format := v.Int(Format, math.MinInt32, math.MaxInt32)
	if format < Format {
		v.Faultf("must be %d", Format)
	}
	if format > Format {
		line, column := doc.Position(v.Path())
		return fault.Invalid(documentName, []fault.Fault{{Line: line, Column: column, Path: v.Path(),
			Message: fmt.Sprintf("format %d is newer than this version of Andon, which reads format %d; upgrade Andon", format, Format)}})
	}
	return nil
}

// parser holds what has been declared so far, for checking references to it.
type parser struct {
	factory *Factory
	// agents, policies and workflows are the sections that declare them. Nothing is
	// said to be missing from a section that could not be read.
	agents, policies, workflows *document.Value
	layouts                     map[string]*layout
	// homes gives, for an intake's name, a workflow that has it.
	homes map[string]string
}

func readFactory(fields document.Fields) *Factory {
	factory := &Factory{
		Name:      ReadName(fields.Require("name")),
		Models:    readDistinct(fields.Get("model"), readModel),
		LoopLimit: fields.Get("loopLimit").Int(defaultLoopLimit, 1, maxRounds),
		Scan:      readScan(fields.Get("scan")),
		Agents:    map[string]*Agent{},
		Policies:  map[string]*policy.Policy{},
	}
	p := &parser{factory: factory, agents: fields.Get("agents"), policies: fields.Get("policies"), workflows: fields.Get("workflows")}
	for _, entry := range p.agents.Entries() {
		factory.Agents[entry.Key()] = readAgent(entry)
	}
	for _, entry := range p.policies.Entries() {
		factory.Policies[readKey(entry)] = policy.Read(entry, p.modelAgent)
	}

	supervisor := fields.Get("supervisor").Fields("agent", "limitPerPiece", "limitPerOrder")
	factory.Supervisor = p.supervisor(supervisor)
	planner := fields.Get("planner").Fields("agent", "autonomy")
	factory.Planner = Planner{
		Agent:    p.agent(planner.Get("agent")),
		Autonomy: document.Keyword(planner.Get("autonomy"), defaultAutonomy, domain.Autonomies()...),
	}
	factory.Workflows = p.readWorkflows()
	factory.digest = sync.OnceValue(func() string { return factory.outline().Digest() })
	return factory
}

func readScan(v *document.Value) Scan {
	fields := v.Fields("every", "refusals", "remindAfter")
	return Scan{
		Every:       readDuration(fields.Get("every"), defaultScanEvery),
		Refusals:    fields.Get("refusals").Int(defaultRefusals, 1, maxCount),
		RemindAfter: readDuration(fields.Get("remindAfter"), defaultRemindAfter),
	}
}

func readAgent(v *document.Value) *Agent {
	fields := v.Fields("instructions", "model", "memory", "enabled", "prefer")
	agent := &Agent{
		Name:         readKey(v),
		Instructions: fields.Get("instructions").Prose(),
		Models:       readDistinct(fields.Get("model"), readModel),
		Memory:       readDistinct(fields.Get("memory"), ReadName),
		Enabled:      fields.Get("enabled").Bool(true),
		Prefer:       defaultPrefer(),
	}
	if prefer := fields.Get("prefer"); prefer.Present() {
		agent.Prefer = readDistinct(prefer, func(item *document.Value) domain.Action {
			return document.Keyword(item, "", domain.SupervisorActions()...)
		})
	}
	return agent
}

func (p *parser) supervisor(fields document.Fields) Supervisor {
	return Supervisor{
		Agent:         p.agent(fields.Get("agent")),
		LimitPerPiece: fields.Get("limitPerPiece").Int(defaultLimitPerPiece, 0, maxCount),
		LimitPerOrder: fields.Get("limitPerOrder").Int(defaultLimitPerOrder, 0, maxCount),
	}
}

func (p *parser) agent(v *document.Value) string {
	return readReference(v, "agent", p.agents, p.factory.Agents)
}

// modelAgent reads a policy's guardian or executor, whose job the rules model cannot do.
func (p *parser) modelAgent(v *document.Value) string {
	name := p.agent(v)
	if agent := p.factory.Agents[name]; agent != nil {
		if slices.Contains(agent.Models, RulesModel) || len(agent.Models) == 0 && slices.Contains(p.factory.Models, RulesModel) {
			v.Faultf(`the model "rules" cannot be a policy's %s; give the agent %q a model of its own, as PROVIDER/MODEL`, v.Key(), name)
		}
	}
	return name
}

// readReference reads the name of something that must be declared in section.
func readReference[T any](v *document.Value, kind string, section *document.Value, declared map[string]*T) string {
	name := v.Text()
	switch {
	case !v.Present() || declared[name] != nil || section.Faulty():
	case len(declared) == 0:
		v.Faultf("unknown %s %.80q; declare it under %q", kind, name, section.Key())
	default:
		v.Unknown(kind, name, maps.Keys(declared))
	}
	return name
}
