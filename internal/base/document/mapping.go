package document

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// pair is a key and its value. It is merged if it came through a "<<" key.
type pair struct {
	key, value *yaml.Node
	merged     bool
}

func (p pair) name() string { return resolve(p.key).Value }

func isMergeKey(key *yaml.Node) bool { return key.Tag == mergeTag }

// pairsOf lists a mapping with each merge replaced by what it brings in, overridden
// keys included. A merge of anything but mappings stays as it is.
func pairsOf(mapping *yaml.Node) []pair {
	pairs := make([]pair, 0, len(mapping.Content)/2)
	for both := range slices.Chunk(mapping.Content, 2) {
		sources, ok := mergeSources(both[0], both[1])
		if !ok {
			pairs = append(pairs, pair{key: both[0], value: both[1]})
		}
		for _, source := range sources {
			for _, inherited := range effective(pairsOf(resolve(source)), exactly) {
				inherited.merged = true
				pairs = append(pairs, inherited)
			}
		}
	}
	return pairs
}

func mergeSources(key, value *yaml.Node) ([]*yaml.Node, bool) {
	if !isMergeKey(key) {
		return nil, false
	}
	sources := []*yaml.Node{value}
	if list := resolve(value); list.Kind == yaml.SequenceNode {
		sources = list.Content
	}
	if slices.ContainsFunc(sources, func(source *yaml.Node) bool { return resolve(source).Kind != yaml.MappingNode }) {
		return nil, false
	}
	return sources, true
}

func exactly(key string) string { return key }

// effective drops the merged pairs that the mapping's own keys, or earlier merges, override.
// Keys are the same if fold makes them so.
func effective(pairs []pair, fold func(string) string) []pair {
	taken := map[string]bool{}
	for _, p := range pairs {
		if !p.merged {
			taken[fold(p.name())] = true
		}
	}
	return slices.DeleteFunc(pairs, func(p pair) bool {
		overridden := p.merged && taken[fold(p.name())]
		taken[fold(p.name())] = true
		return overridden
	})
}

// Entries returns the values of a mapping whose keys the user chooses, in the order
// written. Such keys are case-sensitive; see [Value.Key].
func (v *Value) Entries() []*Value {
	if v.Present() && !v.IsMapping() {
		v.Faultf(`must be a mapping, not %s; write each entry as "name: value"`, v.describe())
	}
	return v.entries(exactly)
}

func (v *Value) entries(fold func(string) string) []*Value {
	if !v.IsMapping() {
		return nil
	}
	var entries []*Value
	firstLine := map[string]int{}
	for _, p := range effective(pairsOf(v.node), fold) {
		entry := &Value{doc: v.doc, parent: v, key: p.name(), keyNode: p.key}
		line, repeated := firstLine[fold(entry.key)]
		switch {
		case resolve(p.key).Kind != yaml.ScalarNode:
			v.report(p.key, "a key must be text, not a list or a mapping")
		case isMergeKey(p.key):
			entry.KeyFaultf("only a mapping, or a list of mappings, can be merged")
		case strings.ContainsRune(entry.key, 0):
			entry.KeyFaultf("a key cannot hold a NUL character")
		case repeated:
			entry.KeyFaultf("duplicate key %.80q; it is already set on line %d", entry.key, line)
		default:
			firstLine[fold(entry.key)] = p.key.Line
			entry.bind(p.value)
			entries = append(entries, entry)
		}
	}
	return entries
}

// Fields is a mapping with a fixed set of keys.
type Fields struct {
	owner  *Value
	values map[string]*Value
	// written holds the known keys that are in the file, in its order.
	written []*Value
}

// Fields reads a mapping that may have only the given keys, written in any letter case.
// An absent value reads as an empty mapping.
func (v *Value) Fields(keys ...string) Fields {
	return v.FieldsIgnoring(func(string) bool { return false }, keys...)
}

// FieldsIgnoring is [Value.Fields] for a mapping that may also have keys of no meaning.
func (v *Value) FieldsIgnoring(ignored func(key string) bool, keys ...string) Fields {
	if v.Present() && !v.IsMapping() {
		v.Faultf("must be a mapping with keys such as %q, not %s", keys[0], v.describe())
	}
	fields := Fields{owner: v, values: map[string]*Value{}}
	var unknown []*Value
	for _, entry := range v.entries(strings.ToLower) {
		if i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, entry.key) }); i >= 0 {
			entry.key = keys[i]
			fields.values[entry.key] = entry
			fields.written = append(fields.written, entry)
		} else if !ignored(entry.key) {
			unknown = append(unknown, entry)
		}
	}
	for _, entry := range unknown {
		if v.doc.full() {
			break
		}
		entry.KeyFaultf("unknown key %.80q%s", entry.key, Suggest(entry.key, keys))
		if meant, ok := Nearest(entry.key, keys); ok && fields.values[meant] == nil {
			fields.values[meant] = &Value{doc: v.doc, parent: v, key: meant, faulty: true}
		}
	}
	return fields
}

// Written returns the values of the known keys that are in the file, nulls included.
func (f Fields) Written() []*Value { return f.written }

// Refusef records a fault at a key, if it is set, and keeps its value from adding more.
func (f Fields) Refusef(key, format string, args ...any) {
	if value := f.Get(key); value.Present() {
		value.KeyFaultf(format, args...)
		value.node, value.faulty = nil, true
	}
}

// Get returns the value of a key, which may be absent.
func (f Fields) Get(key string) *Value {
	if f.values[key] == nil {
		f.values[key] = &Value{doc: f.owner.doc, parent: f.owner, key: key, faulty: f.owner.faulty && !f.owner.IsMapping()}
	}
	return f.values[key]
}

// Require returns the value of a key, and records a fault if it is absent or blank.
func (f Fields) Require(key string) *Value {
	value := f.Get(key)
	switch {
	case value.node == nil:
		value.Faultf("the key %q is required", key)
	case value.IsNull(), value.is(yaml.ScalarNode) && strings.TrimSpace(value.node.Value) == "":
		value.Faultf("needs a value")
	}
	return value
}

// Has reports whether the author gave the key a value, or evidently meant to.
func (f Fields) Has(key string) bool {
	value := f.Get(key)
	return value.Present() || value.faulty
}

// OneOf returns the one key of several that is set. Otherwise it records a fault and returns "".
func (f Fields) OneOf(keys ...string) string {
	set := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !f.Has(key) })
	if len(set) == 1 {
		return set[0]
	}
	written := slices.DeleteFunc(slices.Clone(set), func(key string) bool { return !f.Get(key).Present() })
	switch {
	case f.owner.faulty:
	case len(set) == 0:
		f.owner.KeyFaultf("needs one of %s", series(keys, "or"))
	case len(written) > 1:
		f.owner.KeyFaultf("has %s, but can have only one of them", series(written, "and"))
	}
	return ""
}
