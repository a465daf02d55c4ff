package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
)

func (d *Document) renderJSON(root *yaml.Node) (string, error) {
	value := &Value{doc: d}
	value.bind(root)
	compact := value.JSON()
	if err := d.Err(); err != nil {
		return "", err
	}
	var out bytes.Buffer
	if err := json.Indent(&out, compact, "", "  "); err != nil {
		return "", fmt.Errorf("write %s: %w", d.name, err)
	}
	return d.withLineEnds(out.String() + "\n"), nil
}

func (d *Document) renderYAML(root *yaml.Node) (string, error) {
	tree := *d.tree
	tree.Content = []*yaml.Node{anchors{}.relink(root, false)}
	out, err := yaml.Dump(&tree, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	if err != nil {
		return "", fmt.Errorf("write %s: %w", d.name, err)
	}
	return d.withLineEnds(string(out)), nil
}

func (d *Document) withLineEnds(text string) string {
	if strings.Contains(d.text, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// keepBlankLines turns the blank line above a key into part of its comment, which is
// the only form in which it survives being written.
func (d *Document) keepBlankLines() {
	lines := strings.Split(d.text, "\n")
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		for i, child := range node.Content {
			visit(child)
			if node.Kind != yaml.MappingNode || node.Style&yaml.FlowStyle != 0 || i%2 == 1 || i == 0 {
				continue
			}
			above := child.Line - 2
			if child.HeadComment != "" {
				above -= strings.Count(child.HeadComment, "\n") + 1
			}
			if above >= 0 && above < len(lines) && strings.TrimSpace(lines[above]) == "" && !endsInBlock(node.Content[i-1]) {
				child.HeadComment = "\n" + child.HeadComment
			}
		}
	}
	visit(d.tree)
}

// endsInBlock reports whether a node ends in text that keeps the blank lines after it as its own.
func endsInBlock(node *yaml.Node) bool {
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return strings.HasSuffix(node.Value, "\n\n")
}

// anchors is what each anchor stands for at some point in writing a document.
type anchors map[string]*yaml.Node

// relink returns a copy of node in which every alias follows its anchor. Where an edit
// took the anchored original away, it moves to the first place that still needs it.
func (a anchors) relink(node *yaml.Node, inFlow bool) *yaml.Node {
	target := resolve(node)
	result := *target
	switch {
	case target.Anchor != "" && a[target.Anchor] == target:
		return inPlaceOf(node, &yaml.Node{Kind: yaml.AliasNode, Value: target.Anchor, Alias: target})
	case target.Anchor != "":
		a[target.Anchor] = target
	case isMergeKey(target):
		result.Tag = "" // Or it is written out as "!!merge <<".
	}
	if isNull(target) && inFlow {
		result.Value = "null" // Or it is written as empty text.
	}
	result.Content = make([]*yaml.Node, len(target.Content))
	for i, child := range target.Content {
		result.Content[i] = a.relink(child, inFlow || target.Style&yaml.FlowStyle != 0)
	}
	return inPlaceOf(node, &result)
}
