package worker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"text/template"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
)

// Prompt renders a program's input as text.
type Prompt struct{ template *template.Template }

// ReadPrompt takes a Go template over the keys of [Input], or the name of a file that holds one.
func ReadPrompt(source string) (*Prompt, error) {
	if !strings.Contains(source, "{{") {
		content, err := os.ReadFile(source)
		if err != nil {
			return nil, fmt.Errorf("give a template such as {{.card.title}}, or a file that holds one: %w", err)
		}
		text, err := plaintext.Decode(content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		if strings.TrimSpace(text) == "" {
			return nil, fmt.Errorf("%s is empty", source)
		}
		source = text
	}
	parsed, err := template.New("prompt").Option("missingkey=error").Funcs(template.FuncMap{"index": index}).Parse(source)
	if err != nil {
		return nil, err
	}
	p := &Prompt{parsed}
	if err := p.try(); err != nil {
		return nil, err
	}
	return p, nil
}

// try renders a first run's input and a retry's, since a misspelt key would fail every such run.
// What varies from card to card cannot be tried now.
func (p *Prompt) try() error {
	varying := regexp.MustCompile(`at <(\$|[^>]*\.(input|artifacts|memory|commits)\b)|type worker.null`)
	retry := Input{Memory: []client.Memory{{}}, Dependencies: []client.Dependency{{}}, Guidance: new("some"), LastFailure: &client.Failure{}}
	for _, input := range []Input{{}, retry} {
		sample, err := json.Marshal(input)
		if err != nil {
			return err
		}
		switch _, err := p.render(sample); {
		case err == nil:
		case input.LastFailure == nil && strings.Contains(err.Error(), "at <.lastFailure."):
			return errors.New("a first run has no lastFailure; write {{with .lastFailure}}{{.message}}{{end}}")
		case !varying.MatchString(err.Error()):
			return err
		}
	}
	return nil
}

func (p *Prompt) render(input []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	var data value
	if err := decoder.Decode(&data); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err := p.template.Execute(&text, printable(data))
	return text.Bytes(), err
}

// value is any JSON value. In a template, an object or a list prints as JSON, and null as nothing.
type (
	value  = any
	object map[string]value
	list   []value
	null   []struct{}
)

func (o object) String() string { return encode(o) }
func (l list) String() string   { return encode(l) }
func (null) String() string     { return "" }

func encode(v value) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // It came from JSON.
	return strings.TrimSuffix(encoded.String(), "\n")
}

func printable(v value) value {
	switch v := v.(type) {
	case nil:
		return null(nil)
	case map[string]value:
		for key, member := range v {
			v[key] = printable(member)
		}
		return object(v)
	case []value:
		for i, element := range v {
			v[i] = printable(element)
		}
		return list(v)
	default:
		return v
	}
}

// index replaces the built-in, which prints "<no value>" for what is not there.
func index(v value, keys ...value) value {
	for _, key := range keys {
		members, _ := v.(object)
		elements, _ := v.(list)
		if n, ok := key.(int); ok && n >= 0 && n < len(elements) {
			v = elements[n]
		} else if v, ok = members[fmt.Sprint(key)]; !ok {
			return null(nil)
		}
	}
	return v
}
