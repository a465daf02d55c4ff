package document

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

var (
	jsonNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	})
	zeroPadded = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?0[\d_]`) })
)

// JSON returns the value as compact JSON, or nil if it is absent. Numbers keep every digit.
// Dates stay text, and so do digits with a leading zero, such as a postal code.
func (v *Value) JSON() json.RawMessage {
	if !v.Present() {
		return nil
	}
	return v.appendJSON(nil)
}

func (v *Value) appendJSON(out []byte) []byte {
	v.refuseDoubt(asData)
	switch {
	case v.IsMapping():
		out = append(out, '{')
		for i, entry := range v.Entries() {
			out = append(appendString(appendComma(out, i), entry.key), ':')
			out = entry.appendJSON(out)
		}
		return append(out, '}')
	case v.IsList():
		out = append(out, '[')
		for i, item := range v.Elements() {
			out = item.appendJSON(appendComma(out, i))
		}
		return append(out, ']')
	case v.IsNull():
		return append(out, "null"...)
	case v.node.Tag == boolTag && strings.EqualFold(v.node.Value, "true"):
		return append(out, "true"...)
	case v.node.Tag == boolTag && strings.EqualFold(v.node.Value, "false"):
		return append(out, "false"...)
	case isNumber(v.node):
		return append(out, v.number()...)
	default:
		return appendString(out, v.Text())
	}
}

func isNumber(node *yaml.Node) bool {
	if node.Tag == intTag || node.Tag == floatTag {
		return !zeroPadded().MatchString(node.Value)
	}
	// The parser takes a number that overflows for text.
	return node.Style == 0 && jsonNumber().MatchString(node.Value)
}

// number gives "0" for a faulty number, which then causes no further fault.
func (v *Value) number() string {
	if v.refuseNumberInDoubt(); v.faulty {
		return "0"
	}
	spelled, ok := spellNumber(v.node.Value)
	if !ok {
		v.Faultf("%s is not a number that JSON can carry; put it in quotes if it is text", v.describe())
	}
	return spelled
}

// spellNumber spells a YAML number as JSON does. It gives "0" for one that JSON cannot carry.
func spellNumber(text string) (string, bool) {
	if number, ok := parseNumber(text); ok {
		if jsonNumber().MatchString(text) {
			return text, true
		}
		return number.String(), true
	}
	if len(text) <= maxDigits {
		if number, ok := new(big.Int).SetString(text, 0); ok {
			return number.String(), true
		}
	}
	return "0", false
}

func appendComma(out []byte, index int) []byte {
	if index == 0 {
		return out
	}
	return append(out, ',')
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // It fails only on invalid UTF-8, which Read refuses.
	return out
}
