package secret

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// place is what is known of a JSON value from where it stands.
type place struct {
	// kind is that of the secret which its name says that it is, or "".
	kind string
	// within is that of the secrets which a list or an object around it is named for, or "".
	within    string
	schemas   []*jsonschema.Schema
	writeOnly bool
}

// rewriter changes some of the strings and numbers in a JSON value, and copies the rest.
type rewriter struct {
	source  []byte
	decoder *jsontext.Decoder
	change  func(text string, at place) string
	// out is the result for source[:done].
	out  []byte
	done int
}

// rewrite returns value itself if nothing changes, or if it is not one JSON value.
func rewrite(value []byte, root place, change func(text string, at place) string) (_ []byte, isJSON bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	r := rewriter{source: value, decoder: decoder, change: change}
	if _, err := r.value(root); err != nil {
		return value, false
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return value, false
	}
	if r.out == nil {
		return value, true
	}
	return append(r.out, value[r.done:]...), true
}

// value returns the text of a string, and otherwise "".
func (r *rewriter) value(at place) (string, error) {
	at.writeOnly = at.writeOnly || slices.ContainsFunc(at.schemas, func(s *jsonschema.Schema) bool { return s.WriteOnly })
	switch r.decoder.PeekKind() {
	case '{':
		return "", r.object(at)
	case '[':
		return "", r.array(at)
	}
	raw, err := r.decoder.ReadValue()
	if err != nil {
		return "", err
	}
	var text string
	switch {
	case raw.Kind() == '"':
		unquoted, _ := jsontext.AppendUnquote(nil, raw) // Broken Unicode is replaced.
		text = string(unquoted)
	case raw.Kind() == '0' && (at.writeOnly || at.kind == passwordKind):
		text = string(raw)
	default:
		return "", nil
	}
	if changed := r.change(text, at); changed != text {
		end := int(r.decoder.InputOffset())
		r.out, r.done = append(append(r.out, r.source[r.done:end-len(raw)]...), quote(changed)...), end
	}
	return text, nil
}

func (r *rewriter) object(at place) error {
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	// pairKind is for {"name": "DB_PASSWORD", "value": …}.
	var pairKind string
	for r.decoder.PeekKind() != '}' {
		name, err := r.value(place{})
		if err != nil {
			return err
		}
		member := place{kind: kindNamed(name), schemas: ofMember(at.schemas, name), writeOnly: at.writeOnly}
		if strings.EqualFold(name, "value") {
			member.kind = cmp.Or(pairKind, at.kind)
		}
		if next := r.decoder.PeekKind(); next == '{' || next == '[' {
			member.within = kindWithin(name)
		}
		if at.within != "" && !namesIdentifier(name) {
			member.within = at.within
		}
		text, err := r.value(member)
		if err != nil {
			return err
		}
		if (strings.EqualFold(name, "name") || strings.EqualFold(name, "key")) && only(text, isWord) {
			pairKind = kindNamed(text)
		}
	}
	_, err := r.decoder.ReadToken()
	return err
}

func (r *rewriter) array(at place) error {
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	for i, kind := 0, at.kind; r.decoder.PeekKind() != ']'; i++ {
		text, err := r.value(place{kind: kind, within: at.within, schemas: ofElement(at.schemas, i), writeOnly: at.writeOnly})
		if err != nil {
			return err
		}
		if kind = at.kind; strings.HasPrefix(text, "--") && only(text, isWord) {
			kind = kindAfterFlag(text) // As in ["--password", …].
		}
	}
	_, err := r.decoder.ReadToken()
	return err
}
