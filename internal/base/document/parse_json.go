package document

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// parseJSON builds the tree that YAML would, from text that is known to be JSON.
func (d *Document) parseJSON() error {
	// Duplicate keys are reported later, with the other faults.
	decoder := jsontext.NewDecoder(strings.NewReader(d.text), jsontext.AllowDuplicateNames(true))
	position := newCursor(d.text)
	d.tree = &yaml.Node{Kind: yaml.DocumentNode}
	open := []*yaml.Node{d.tree}
	for len(open) > 1 || len(d.tree.Content) == 0 {
		start := len(d.text) - len(strings.TrimLeft(d.text[decoder.InputOffset():], " \t\r\n,:"))
		token, err := decoder.ReadToken()
		if err != nil {
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				err = syntax.Err
			}
			return d.refuseAt(start, "not valid JSON: "+err.Error())
		}
		if kind := token.Kind(); kind == '}' || kind == ']' {
			open = open[:len(open)-1]
			continue
		}
		node := nodeOf(token)
		node.Line, node.Column = position.advance(start)
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, node)
		if node.Kind != yaml.ScalarNode {
			open = append(open, node)
		}
	}
	return nil
}

func nodeOf(token jsontext.Token) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	switch token.Kind() {
	case '{':
		return &yaml.Node{Kind: yaml.MappingNode}
	case '[':
		return &yaml.Node{Kind: yaml.SequenceNode}
	case '"':
		node.Tag, node.Style = stringTag, yaml.DoubleQuotedStyle
	case 'n':
		node.Tag = nullTag
	case 't', 'f':
		node.Tag = boolTag
	default:
		node.Tag = floatTag
	}
	return node
}
