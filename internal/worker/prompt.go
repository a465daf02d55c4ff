package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"text/template"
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
		source = strings.TrimPrefix(string(content), "\ufeff")
	}
	parsed, err := template.New("prompt").Option("missingkey=error").Funcs(template.FuncMap{"index": index}).Parse(source)
	if err != nil {
		return nil, err
	}
	// A misspelt key would fail every run. Only what varies from card to card cannot be tried now.
	p := &Prompt{parsed}
	sample, err := json.Marshal(Input{})
	if err != nil {
		return nil, err
	}
	if _, err := p.render(sample); err != nil && !regexp.MustCompile(`at <(\$|[^>]*\.(input|artifacts|memory)\b)|type worker.null`).MatchString(err.Error()) {
		return nil, err
	}
	return p, nil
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
	encoded, _ := json.Marshal(v) // It came from JSON.
	return string(encoded)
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
