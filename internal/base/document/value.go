package document

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	nullTag   = "!!null"
	boolTag   = "!!bool"
	intTag    = "!!int"
	floatTag  = "!!float"
	stringTag = "!!str"
	mergeTag  = "!!merge"
)

const quoteTheTag = `YAML reads a leading "!" as a tag; put the whole value in quotes`

// Value is one place in a document. It is never nil: where nothing or null is written it
// is absent, and reads as its default.
//
// A value keeps only its first fault, so a caller can check what it read without
// asking whether the reading worked.
type Value struct {
	doc    *Document
	parent *Value
	// key is the name in the parent mapping, and keyNode is where that is written.
	key     string
	keyNode *yaml.Node
	// index is the place in the parent list, if inList.
	index  int
	inList bool
	// written is the node at this place, and node what it stands for if that is an alias.
	// Both are nil where nothing is written.
	written, node *yaml.Node
	faulty        bool
}

func (v *Value) bind(written *yaml.Node) {
	v.written, v.node = written, resolve(written)
	// YAML takes the "!" of an unquoted condition for a tag, which would drop the negation.
	switch tag := v.node.Tag; {
	case tag == "!":
		v.Faultf(quoteTheTag)
	case tag != "" && !slices.Contains(standardTags(), tag):
		v.Faultf("YAML reads %.60q as a tag; put the whole value in quotes", tag)
	case isNull(v.node): // Nobody reads an absent value.
		v.refuseDoubt(asName)
	}
}

func standardTags() []string {
	return []string{stringTag, "!!map", "!!seq", intTag, floatTag, boolTag, nullTag, "!!timestamp", mergeTag}
}

func resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == nullTag }

// Present reports whether something other than null is written here.
func (v *Value) Present() bool { return v.node != nil && !isNull(v.node) }

// IsNull reports whether null, or a key with no value, is written here.
func (v *Value) IsNull() bool { return v.node != nil && isNull(v.node) }

// IsMapping reports whether a mapping is written here.
func (v *Value) IsMapping() bool { return v.is(yaml.MappingNode) }

// IsList reports whether a list is written here.
func (v *Value) IsList() bool { return v.is(yaml.SequenceNode) }

func (v *Value) is(kind yaml.Kind) bool { return v.Present() && v.node.Kind == kind }

// Faulty reports whether a fault covers this value: its own, a misspelling of its key,
// or the wrong shape of its parent. Checks that depend on it would only add noise.
func (v *Value) Faulty() bool { return v.faulty }

// Clean calls read, and reports whether it found no fault in the value or beneath it.
func (v *Value) Clean(read func()) bool {
	before := v.doc.found
	read()
	return v.doc.found == before && !v.faulty && !v.doc.full()
}

// Key returns the value's key in its mapping, or "".
func (v *Value) Key() string { return v.key }

// Faultf records a fault at the value, unless it already has one.
func (v *Value) Faultf(format string, args ...any) {
	at := v.written
	// A block starts on the line after its key, and an empty value is nowhere.
	if !v.Present() || (at.Kind == yaml.MappingNode || at.Kind == yaml.SequenceNode) {
		at = v.heading()
	}
	if !v.faulty {
		v.report(at, format, args...)
	}
	v.faulty = true
}

// Doubtf is [Value.Faultf] for what is valid, and was probably not meant. A stored file has no such fault.
func (v *Value) Doubtf(format string, args ...any) {
	if v.doc.fresh {
		v.Faultf(format, args...)
	}
}

// KeyFaultf records a fault at the value's key. The value can still be read.
func (v *Value) KeyFaultf(format string, args ...any) { v.report(v.heading(), format, args...) }

// Unknown records that the value names something, such as an "agent", that is not among
// the valid names, and suggests the nearest.
func (v *Value) Unknown(kind, name string, valid iter.Seq[string]) {
	var candidates []string
	if !v.doc.full() && v.doc.compared < maxCompared {
		candidates = slices.Sorted(valid)
		v.doc.compared += len(candidates)
	}
	v.Faultf("unknown %s %.80q%s", kind, name, Suggest(name, candidates))
}

func (v *Value) report(at *yaml.Node, format string, args ...any) {
	v.doc.found++
	if !v.doc.full() {
		v.doc.record(at, v.Path(), fmt.Sprintf(format, args...))
	}
}

// heading is the value's key, or else the nearest thing to it that is written.
func (v *Value) heading() *yaml.Node {
	if at := cmp.Or(v.keyNode, v.written); at != nil {
		return at
	}
	return v.parent.heading()
}

// Items returns the items of a list. A single value that is not a mapping counts as a list
// of one. An empty item is a fault, and is left out.
func (v *Value) Items() []*Value {
	switch {
	case !v.Present() || v.faulty:
		return nil
	case v.IsMapping():
		v.Faultf(`must be a list, not a mapping; start each item with "- "`)
		return nil
	case !v.IsList():
		return []*Value{v}
	}
	return slices.DeleteFunc(v.Elements(), func(item *Value) bool {
		if item.IsNull() {
			item.Faultf("is empty; fill it in or remove it")
		}
		return item.IsNull()
	})
}

// Elements returns exactly what a list holds, nulls included, and nothing for any other value.
func (v *Value) Elements() []*Value {
	if !v.IsList() {
		return nil
	}
	items := make([]*Value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = &Value{doc: v.doc, parent: v, index: i, inList: true}
		items[i].bind(node)
	}
	return items
}

// describe says what is written here, for a message that says what should be.
func (v *Value) describe() string {
	switch {
	case v.IsMapping():
		return "a mapping"
	case v.IsList():
		return "a list"
	default:
		return fmt.Sprintf("%.80q", strings.TrimSpace(v.node.Value))
	}
}
