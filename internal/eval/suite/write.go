package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/supervisor"
)

// label is the start of a case in its file.
type label struct {
	Heading
	Expect string `json:"expect,omitempty"`
}

type writtenProposal struct {
	label
	gate.PlainGuardianBrief
}

type writtenDecision struct {
	label
	*supervisor.Brief
	Options []string `json:"options"`
}

// File is a suite of recorded proposals and decisions. Its JSON is a suite file too.
type File struct {
	Guardian []writtenProposal `json:"guardian,omitempty"`
	Ladder   []writtenDecision `json:"ladder,omitempty"`
	// Incomplete are the IDs of the cases whose notes say that they lack something.
	Incomplete []string `json:"-"`
}

// AddProposal adds a guardian's case.
func (f *File) AddProposal(heading Heading, expect Answer, account gate.PlainGuardianBrief) {
	f.Guardian = append(f.Guardian, writtenProposal{label{heading, expect.String()}, account})
}

// AddDecision adds a case for the ladder.
func (f *File) AddDecision(heading Heading, expect Answer, brief *supervisor.Brief) {
	f.Ladder = append(f.Ladder, writtenDecision{label{heading, expect.String()}, brief, optionWords(brief.Options)})
}

// MarshalJSON writes a NUL, which a record may hold and a file cannot, as U+FFFD.
func (f *File) MarshalJSON() ([]byte, error) {
	type fields File
	encoded, err := json.Marshal((*fields)(f))
	// The first pair steps over an escaped backslash.
	return []byte(strings.NewReplacer(`\\`, `\\`, `\u0000`, `\ufffd`).Replace(string(encoded))), err
}

// YAML returns the file's text, which is harmless to a terminal. It fails if [Read] would not take that back.
func (f *File) YAML() (string, error) {
	encoded, err := json.Marshal(f)
	if err != nil {
		return "", err
	}
	root, err := nextNode(jsontext.NewDecoder(bytes.NewReader(encoded)))
	if err != nil {
		return "", err
	}
	text, err := yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1), yaml.WithQuotePreference(yaml.QuoteDouble))
	if err != nil {
		return "", err
	}
	// Each such character stands in double quotes, where YAML has JSON's escapes.
	safe := plaintext.YAML(string(text))
	if _, err := Read([]byte(safe)); err != nil {
		return "", fmt.Errorf("the record holds something that a suite cannot: %w", err)
	}
	return safe, nil
}

// nextNode turns one JSON value into YAML, keeping the order of its keys and the digits of its numbers.
func nextNode(decoder *jsontext.Decoder) (*yaml.Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	switch token.Kind() {
	case '{':
	case '[':
		node.Kind = yaml.SequenceNode
	case '"':
		return textNode(token.String()), nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	}
	for kind := decoder.PeekKind(); kind != '}' && kind != ']'; kind = decoder.PeekKind() {
		child, err := nextNode(decoder)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = decoder.ReadToken()
	return node, err
}

// textNode leaves text bare only if it starts with a letter and is one tidy line. The writer quotes what else needs it.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if first := strings.ToLower(text); first == "" || first[0] < 'a' || first[0] > 'z' || plaintext.Line(text) != text {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
