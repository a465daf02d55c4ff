package document

import (
	"errors"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/andon/andon/internal/base/fault"
)

// Change sets or removes one key.
type Change struct {
	Path []Step
	// Value removes the key if it is zero.
	Value Literal
}

// Step is one key of a path. It matches in any letter case, unless it is a name that a user chose.
type Step struct {
	Key    string
	IsName bool
}

func (s Step) matches(key string) bool {
	return key == s.Key || !s.IsName && strings.EqualFold(key, s.Key)
}

// Edit returns source with the changes made in order. YAML keeps its comments, blank lines,
// quoting and line ends, and is indented afresh. JSON stays JSON. Only the place that a path
// names changes, even if others share it through an anchor.
//
// Edit sets no cap on size, so source should be something that [Read] has accepted.
func Edit(name, source string, changes ...Change) (string, error) {
	d, err := ReadStored(name, []byte(source), math.MaxInt32)
	if err != nil {
		return "", err
	}
	d.keepBlankLines()
	root := d.tree.Content[0]
	for _, change := range changes {
		if len(change.Path) == 0 {
			return "", errors.New("edit a document: a change has no path")
		}
		if root, err = edited(root, change.Path, change.Value.node()); err != nil {
			return "", err
		}
	}
	if root == d.tree.Content[0] {
		return d.text, nil
	}
	if d.isJSON {
		return d.renderJSON(root)
	}
	return d.renderYAML(root)
}

// edited returns node with the key at path set to value, or removed if value is nil.
// It copies what it changes, since aliases may point at the original.
func edited(node *yaml.Node, path []Step, value *yaml.Node) (*yaml.Node, error) {
	if len(path) == 0 {
		return inPlaceOf(node, value), nil
	}
	mapping := resolve(node)
	if isNull(mapping) {
		mapping = &yaml.Node{Kind: yaml.MappingNode}
	}
	if mapping.Kind != yaml.MappingNode {
		return nil, fault.New(fault.InvalidInput, "cannot set %.80q inside a value that is not a mapping", path[0].Key)
	}
	named := func(p pair) bool { return path[0].matches(p.name()) }
	found := slices.DeleteFunc(pairsOf(mapping), func(p pair) bool { return !named(p) })
	inherited := slices.ContainsFunc(found, func(p pair) bool { return p.merged })
	before := &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag}
	if found = effective(found, strings.ToLower); len(found) > 0 {
		before = found[0].value
	} else if value == nil {
		return node, nil
	}
	after, err := edited(before, path[1:], value)
	if err != nil || after == before {
		return node, err
	}

	pairs := ownPairs(mapping)
	if after == nil && inherited {
		// Nothing can take a key out of a merge, so the merge is written out.
		pairs = effective(pairsOf(mapping), exactly)
	}
	switch own := slices.IndexFunc(pairs, named); {
	case after == nil:
		pairs = slices.DeleteFunc(pairs, named)
	case own >= 0:
		pairs[own].value = after
	default:
		pairs = append(pairs, pair{key: textNode(path[0].Key), value: after})
	}
	result := &yaml.Node{Kind: yaml.MappingNode, Style: mapping.Style}
	if len(mapping.Content) == 0 {
		result.Style = 0
	}
	for _, p := range pairs {
		result.Content = append(result.Content, p.key, p.value)
	}
	return inPlaceOf(node, result), nil
}

func ownPairs(mapping *yaml.Node) []pair {
	var pairs []pair
	for both := range slices.Chunk(mapping.Content, 2) {
		pairs = append(pairs, pair{key: both[0], value: both[1]})
	}
	return pairs
}

// inPlaceOf gives a new node the comments of the one that it replaces.
func inPlaceOf(old, replacement *yaml.Node) *yaml.Node {
	if replacement != nil {
		replacement.HeadComment, replacement.LineComment, replacement.FootComment = old.HeadComment, old.LineComment, old.FootComment
	}
	return replacement
}
