package mcpgate

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/spec/definition"
)

// commentLength is how much of a tool's description a draft shows.
const commentLength = 100

// Draft is a factory file to be written, with one policy that lists a server's tools.
type Draft struct {
	Factory, Policy string
	// Prefix is the gateway's.
	Prefix string
}

// From starts a server, lists its tools and returns the file. It calls none of them.
func (d Draft) From(ctx context.Context, config upstream.Config) (string, error) {
	server, err := upstream.Start(ctx, config)
	if err != nil {
		return "", err
	}
	defer server.Close()
	tools, err := server.Tools(ctx)
	if err != nil {
		return "", err
	}
	return d.Of(tools)
}

// Of returns a valid file, in which every call needs a person and is an outside effect. What the
// server says about its tools goes into comments, since nothing has checked it.
func (d Draft) Of(tools []*mcp.Tool) (string, error) {
	var actions strings.Builder
	var readers []string
	for _, tool := range tools {
		name := d.Prefix + tool.Name
		if err := checkTool(name, tool); err != nil {
			fmt.Fprintf(&actions, "      # Left out %.128q: %v.\n", name, err)
			continue
		}
		if about := plaintext.Clip(tool.Description, commentLength); about != "" {
			fmt.Fprintf(&actions, "      # %s\n", about)
		}
		actions.WriteString(d.action(name, tool))
		if tool.Annotations != nil && tool.Annotations.ReadOnlyHint {
			readers = append(readers, strconv.Quote(name))
		}
	}
	rules := `      - {ask: "true", reason: No rule allows this yet.}` + "\n"
	if len(readers) > 0 {
		rules += "      # If you believe that these only read, set their effect to read and use these rules instead:\n" +
			fmt.Sprintf("      # - allow: action in [%s]\n", strings.Join(readers, ", ")) +
			fmt.Sprintf("      # - ask: '!(action in [%s])'\n", strings.Join(readers, ", "))
	}
	file := d.file(actions.String(), rules)
	_, err := definition.Parse([]byte(file), 0)
	return file, err
}

func (d Draft) file(actions, rules string) string {
	return fmt.Sprintf(`# Drafted from a server's own list of tools. As it stands, every call waits for a person.
format: %d
name: %q
policies:
  %q:
    onDeny: reject
    actions:
%s    rules:
%s`, definition.Format, d.Factory, d.Policy, actions, rules)
}

func (d Draft) action(name string, tool *mcp.Tool) string {
	entry := fmt.Sprintf("      %q:\n        effect: write%s\n", name, hint(tool.Annotations))
	schema, err := json.Marshal(closed(lean(tool.InputSchema)))
	withSchema := entry + "        arguments: " + plaintext.YAML(string(schema)) + "\n"
	if err == nil {
		_, err = definition.Parse([]byte(d.file(withSchema, "")), 0)
	}
	if err != nil {
		return entry + "        # Any arguments fit, since Andon cannot use the server's schema: " + plaintext.Clip(err.Error(), 2*commentLength) + "\n"
	}
	return withSchema
}

func hint(annotations *mcp.ToolAnnotations) string {
	switch {
	case annotations == nil:
		return ""
	case annotations.ReadOnlyHint:
		return " # The server says that it only reads."
	case annotations.DestructiveHint == nil || *annotations.DestructiveHint:
		return " # The server says that it may destroy."
	default:
		return " # The server says that it only adds."
	}
}
