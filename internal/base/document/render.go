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
	avoidDoubts(&tree)
	out, err := yaml.Dump(&tree, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1),
		yaml.WithQuotePreference(yaml.QuoteDouble))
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
			if above >= 0 && above < len(lines) && strings.TrimSpace(lines[above]) == "" {
				child.HeadComment = "\n" + child.HeadComment
			}
		}
	}
	visit(d.tree)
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
	}
	result.Content = make([]*yaml.Node, len(target.Content))
	inFlow = inFlow || target.Style&yaml.FlowStyle != 0
	for i, child := range target.Content {
		result.Content[i] = a.relink(child, inFlow)
	}
	prepareForWriting(&result, inFlow)
	return inPlaceOf(node, &result)
}

// prepareForWriting steers a node around the cases in which the writer would change its meaning or lose a comment.
func prepareForWriting(node *yaml.Node, inFlow bool) {
	switch {
	case isMergeKey(node):
		node.Tag = "" // Or it is written as "!!merge <<".
	case node.Kind == yaml.ScalarNode && !fitsInBlock(node.Value):
		node.Style = yaml.DoubleQuotedStyle
	case inFlow:
		for i, child := range node.Content {
			if isKey := node.Kind == yaml.MappingNode && i%2 == 0; isNull(child) && !isKey {
				child.Value = "null" // Or it is written as empty text.
			}
		}
	case node.Kind == yaml.MappingNode:
		for _, p := range ownPairs(node) {
			// The comment at the end of a key's line belongs to whatever is last on that line.
			last, other := p.value, p.key
			if len(p.value.Content) > 0 && p.value.Style&yaml.FlowStyle == 0 {
				last, other = other, last
			}
			last.LineComment, other.LineComment = strings.TrimSpace(other.LineComment+" "+last.LineComment), ""
		}
	}
}

// fitsInBlock reports false for several lines of text that start or end with blank space,
// which a block cannot tell from the layout around it.
func fitsInBlock(text string) bool {
	return !strings.Contains(text, "\n") || text != "\n" && strings.TrimSpace(text) == strings.TrimSuffix(text, "\n")
}

// avoidDoubts keeps an edit from making a file that [Read] would refuse. The writer puts only
// one space before a comment, and an edit may have taken away an anchor's last alias.
func avoidDoubts(tree *yaml.Node) {
	latest, unused := map[string]*yaml.Node{}, map[*yaml.Node]bool{}
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		if node.Kind == yaml.AliasNode {
			delete(unused, latest[node.Value])
		} else if node.Anchor != "" {
			latest[node.Anchor], unused[node] = node, isPlain(node)
		}
		if _, cut := cutBy(node.Value, " ", node.LineComment); cut && isPlain(node) && node.Tag == stringTag && !isNumber(node) {
			node.Style = yaml.DoubleQuotedStyle
		}
		for _, child := range node.Content {
			visit(child)
		}
	}
	visit(tree)
	for node, plain := range unused {
		if plain {
			node.Anchor = ""
		}
	}
}
