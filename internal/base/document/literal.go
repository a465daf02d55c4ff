package document

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Writable is what [Edit] can write.
type Writable interface{ string | int | bool | []string }

// Literal is a value that is ready to be written. The zero Literal is no value.
type Literal struct{ written *yaml.Node }

// LiteralOf prepares a value for [Edit].
func LiteralOf[T Writable](value T) Literal {
	var node *yaml.Node
	switch value := any(value).(type) {
	case string:
		node = textNode(value)
	case int:
		node = &yaml.Node{Kind: yaml.ScalarNode, Tag: intTag, Value: strconv.Itoa(value)}
	case bool:
		node = &yaml.Node{Kind: yaml.ScalarNode, Tag: boolTag, Value: strconv.FormatBool(value)}
	case []string:
		node = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, item := range value {
			node.Content = append(node.Content, textNode(item))
		}
	}
	return Literal{node}
}

// node returns a copy, since an edit gives it comments. It is nil for no value.
func (l Literal) node() *yaml.Node {
	if l.written == nil {
		return nil
	}
	return new(*l.written)
}

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: stringTag, Value: strings.ToValidUTF8(text, "\uFFFD")}
	if text == "<<" || isNumber(node) { // The writer would leave some of these bare.
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
