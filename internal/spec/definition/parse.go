package definition

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/keys"
)

const (
	// Format is the version of the file format that this build reads.
	Format = 1

	documentName = "the definition"
)

// Parse checks a factory file and returns all its faults at once. It refuses a file that is
// larger than maxBytes with its aliases expanded; 0 means [document.DefaultMaxBytes].
func Parse(source []byte, maxBytes int) (*Factory, error) {
	return parse(document.Read(documentName, source, maxBytes))
}

// ParseStored is [Parse] for a file that was accepted before. See [document.ReadStored].
func ParseStored(source []byte, maxBytes int) (*Factory, error) {
	return parse(document.ReadStored(documentName, source, maxBytes))
}

func parse(doc *document.Document, err error) (*Factory, error) {
	if err != nil {
		return nil, err
	}
	root := doc.Root()
	if !root.Present() {
		root.Faultf(`the file is empty; a definition starts with "format: %d" and a name`, Format)
		return nil, doc.Err()
	}
	factory := &Factory{Source: doc.Text()}
	p := &parser{factory: factory, layouts: map[string]*layout{}, intakeWorkflows: map[string]string{}}
	table := p.factoryKeys()
	// A JSON file names its schema for an editor in a key, having no comments.
	p.root = root.FieldsIgnoring(func(key string) bool { return key == "$schema" }, table.Names()...)
	table.ReadFields(root, p.root)
	for _, read := range p.deferred {
		read()
	}
	if p.format > Format { // The other faults may be no faults at all in that format.
		return nil, faultAt(doc, "format", "format %d is newer than this version of Andon, which reads format %d; upgrade Andon", p.format, Format)
	}
	if err := doc.Err(); err != nil {
		return nil, err
	}
	factory.digest = sync.OnceValue(func() string { return factory.outline().Digest() })
	return factory, nil
}

// faultAt returns the error for a file whose only fault is at a path.
func faultAt(doc *document.Document, path, format string, args ...any) error {
	line, column := doc.Position(path)
	return fault.Invalid(documentName, []fault.Fault{{Line: line, Column: column, Path: path, Message: fmt.Sprintf(format, args...)}})
}

// parser holds what has been declared so far, for checking references to it.
// Where its tables only outline or describe, it needs nothing but the factory.
type parser struct {
	factory *Factory
	format  int
	root    document.Fields
	layouts map[string]*layout
	// intakeWorkflows gives, for an intake's name, a workflow that has it.
	intakeWorkflows map[string]string
	deferred        []func()
}

// last puts off reading a row until the rest of the file is read, so that it can refer to what comes after it.
func (p *parser) last(row keys.Row) keys.Row {
	read := row.Read
	row.Read = func(mapping *document.Value, fields document.Fields) {
		p.deferred = append(p.deferred, func() { read(mapping, fields) })
	}
	return row
}

func readFormat(v *document.Value) int {
	format := v.Int(Format, math.MinInt32, math.MaxInt32)
	if format < Format {
		v.Faultf("must be %d", Format)
	}
	return format
}

func (p *parser) readAgent(v *document.Value) string {
	return readReference(v, "agent", p.root.Get("agents"), p.factory.Agents)
}

func (p *parser) readPolicy(v *document.Value) string {
	return readReference(v, "policy", p.root.Get("policies"), p.factory.Policies)
}

// readModelAgent reads a policy's guardian or executor, whose job the rules model cannot do.
func (p *parser) readModelAgent(v *document.Value) string {
	name := p.readAgent(v)
	if agent := p.factory.Agents[name]; agent != nil {
		if slices.Contains(agent.Models, RulesModel) || len(agent.Models) == 0 && slices.Contains(p.factory.Models, RulesModel) {
			v.Faultf(`the model "rules" cannot be a policy's %s; give the agent %q a model of its own, as PROVIDER/MODEL`, v.Key(), name)
		}
	}
	return name
}

// readReference reads the name of something that must be declared in section.
// Nothing is said to be missing from a section that could not be read.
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
