package hook

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// layout adds to a JSON object or list at some depth, in the manner of its file.
type layout struct {
	newline, indent string
	depth           int
}

func layoutOf(source []byte) layout {
	l := layout{newline: "\n", indent: "  "}
	if bytes.Contains(source, []byte("\r\n")) {
		l.newline = "\r\n"
	}
	if first := regexp.MustCompile(`\n([ \t]+)"`).FindSubmatch(source); first != nil {
		l.indent = string(first[1])
	}
	return l
}

func (l layout) deeper(by int) layout {
	l.depth += by
	return l
}

// member returns an object's value of this name, having added fallback if there was none or null.
func (l layout) member(object *hujson.Object, name string, fallback hujson.ValueTrimmed) *hujson.Value {
	value := find(object, name)
	if value == nil {
		object.Members = append(object.Members, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: l.open(&object.AfterExtra), Value: hujson.String(name)},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
		})
		value = &object.Members[len(object.Members)-1].Value
	}
	if value.Value == nil || value.Value.Kind() == 'n' {
		value.Value = fallback
	}
	return value
}

func (l layout) push(list *hujson.Array, element hujson.ValueTrimmed) {
	list.Elements = append(list.Elements, hujson.Value{BeforeExtra: l.open(&list.AfterExtra), Value: element})
}

// open returns what leads up to a new last entry. Comments before the closing bracket stay
// with the entry that they followed.
func (l layout) open(closing *hujson.Extra) hujson.Extra {
	comments, line := strings.TrimRight(string(*closing), " \t\r\n"), l.newline+strings.Repeat(l.indent, l.depth)
	*closing = hujson.Extra(line)
	return hujson.Extra(comments + line + l.indent)
}

// find takes the last of equal names, as the hosts do.
func find(object *hujson.Object, name string) *hujson.Value {
	for i, member := range slices.Backward(object.Members) {
		if literal, ok := member.Name.Value.(hujson.Literal); ok && literal.String() == name {
			return &object.Members[i].Value
		}
	}
	return nil
}

// textOf returns a string's content or another literal's spelling, and "" for anything else.
func textOf(value *hujson.Value) string {
	if value != nil {
		if literal, ok := value.Value.(hujson.Literal); ok {
			return literal.String()
		}
	}
	return ""
}
