package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Path locates the value, as in "workflows.build.intakes[0]". The root's is "".
func (v *Value) Path() string {
	switch {
	case v.parent == nil:
		return ""
	case v.inList:
		return fmt.Sprintf("%s[%d]", v.parent.Path(), v.index)
	}
	key := v.key
	if !IsLabel(key) {
		key = fmt.Sprintf("%.80q", key)
	}
	if v.parent.parent == nil {
		return key
	}
	return v.parent.Path() + "." + key
}

// Position returns the line and column of the value at a path such as "items[2].intake".
// For a value that is not written, it returns those of the nearest one around it.
func (d *Document) Position(path string) (line, column int) {
	at := d.tree.Content[0]
	for node := at; path != ""; {
		var key *yaml.Node
		if key, node, path = descend(resolve(node), path); node == nil {
			break
		}
		at = node
		if key != nil && (node.Kind != yaml.ScalarNode || isNull(node)) {
			at = key
		}
	}
	return at.Line, at.Column
}

// Child returns the value under a key, or at an index, for placing a fault that is known only
// by its path. It returns v itself if there is none.
func (v *Value) Child(step string) *Value {
	if !v.Present() {
		return v
	}
	key, node, rest := descend(v.node, step)
	if node == nil || rest != "" {
		return v
	}
	child := &Value{doc: v.doc, parent: v, key: step, keyNode: key, written: node, node: resolve(node), inList: key == nil}
	if child.inList {
		child.index = slices.Index(v.node.Content, node)
	}
	return child
}

// descend takes the first step of a path. The child is nil if there is none.
func descend(node *yaml.Node, path string) (key, child *yaml.Node, rest string) {
	path = strings.TrimPrefix(path, ".")
	if node.Kind == yaml.SequenceNode {
		digits, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if index, err := strconv.Atoi(digits); err == nil && index >= 0 && index < len(node.Content) {
			return nil, node.Content[index], rest
		}
	}
	if node.Kind != yaml.MappingNode {
		return nil, nil, ""
	}
	// Keys may hold dots, so the longest that fits wins, and then the one in the same letter case.
	best := -1
	for _, p := range effective(pairsOf(node), exactly) {
		name := p.name()
		if len(name) > len(path) || !strings.EqualFold(name, path[:len(name)]) {
			continue
		}
		after := path[len(name):]
		ends := after == "" || after[0] == '.' || after[0] == '['
		if ends && (len(name) > best || len(name) == best && strings.HasPrefix(path, name)) {
			best, key, child, rest = len(name), p.key, p.value, after
		}
	}
	return key, child, rest
}
