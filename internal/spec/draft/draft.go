// Package draft writes a first factory file from a list of tools, for a person to edit.
package draft

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/spec/definition"
)

const (
	// commentLength is how much of a tool's description a draft shows.
	commentLength = 100
	maxTools      = 1000
)

// Hint is what a tool's maker says that it does. It goes into a comment, since nothing has checked it.
type Hint string

// The hints.
const (
	Reads    Hint = "only reads"
	Adds     Hint = "only adds"
	Destroys Hint = "may destroy"
)

// Tool is a function that an agent can call.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// InputSchema is a JSON Schema for the arguments. Without one, any fit.
	InputSchema json.RawMessage `json:"inputSchema"`
	Hint        Hint            `json:"-"`
	// Unfit, if set, is why the tool is left out.
	Unfit error `json:"-"`
}

// Request describes a factory with one policy, which lists the tools.
type Request struct {
	Factory string `json:"factory"`
	Policy  string `json:"policy"`
	Tools   []Tool `json:"tools"`
}

var errNotAName = errors.New(`a tool needs a name, and "*" would stand for every action`)

// Write returns a valid file, in which every call needs a person and is an outside effect.
func (r Request) Write() (string, error) {
	if len(r.Tools) > maxTools {
		return "", fault.New(fault.LimitExceeded, "a draft lists at most %d tools, not %d", maxTools, len(r.Tools))
	}
	if _, err := definition.Parse([]byte(r.file("", "")), 0); err != nil {
		return "", err
	}
	var actions strings.Builder
	var readers []string
	for _, tool := range r.Tools {
		if tool.Unfit == nil && (tool.Name == "" || tool.Name == "*") {
			tool.Unfit = errNotAName
		}
		if tool.Unfit != nil {
			fmt.Fprintf(&actions, "      # Left out %.128q: %v.\n", tool.Name, tool.Unfit)
			continue
		}
		if about := plaintext.Clip(tool.Description, commentLength); about != "" {
			fmt.Fprintf(&actions, "      # %s\n", about)
		}
		actions.WriteString(r.action(tool))
		if tool.Hint == Reads {
			readers = append(readers, strconv.Quote(tool.Name))
		}
	}
	rules := `      - {ask: "true", reason: No rule allows this yet.}` + "\n"
	if len(readers) > 0 {
		rules += "      # If you believe that these only read, set their effect to read and use these rules instead:\n" +
			fmt.Sprintf("      # - allow: action in [%s]\n", strings.Join(readers, ", ")) +
			fmt.Sprintf("      # - ask: '!(action in [%s])'\n", strings.Join(readers, ", "))
	}
	file := r.file(actions.String(), rules)
	_, err := definition.Parse([]byte(file), 0)
	return file, err
}

func (r Request) file(actions, rules string) string {
	return fmt.Sprintf(`# Drafted from a list of tools. As it stands, every call waits for a person.
format: %d
name: %q
policies:
  %q:
    onDeny: reject
    actions:
%s    rules:
%s`, definition.Format, r.Factory, r.Policy, actions, rules)
}

func (r Request) action(tool Tool) string {
	hint := ""
	if tool.Hint != "" {
		hint = fmt.Sprintf(" # The server says that it %s.", tool.Hint)
	}
	entry := fmt.Sprintf("      %q:\n        effect: write%s\n", tool.Name, hint)
	if len(tool.InputSchema) == 0 {
		return entry
	}
	schema, err := tighten(tool.InputSchema)
	withSchema := entry + "        arguments: " + plaintext.YAML(string(schema)) + "\n"
	if err == nil {
		_, err = definition.Parse([]byte(r.file(withSchema, "")), 0)
	}
	if err != nil {
		return entry + "        # Any arguments fit, since Andon cannot use the tool's schema: " + plaintext.Clip(err.Error(), 2*commentLength) + "\n"
	}
	return withSchema
}
