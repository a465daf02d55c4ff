package mcpgate

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/spec/draft"
)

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
	request := draft.Request{Factory: d.Factory, Policy: d.Policy}
	for _, tool := range tools {
		name := d.Prefix + tool.Name
		schema, _ := json.Marshal(tool.InputSchema) // checkTool refuses one that does not encode.
		request.Tools = append(request.Tools, draft.Tool{
			Name: name, Description: tool.Description, InputSchema: schema, Hint: hint(tool.Annotations), Unfit: checkTool(name, tool),
		})
	}
	return request.Write()
}

func hint(annotations *mcp.ToolAnnotations) draft.Hint {
	switch {
	case annotations == nil:
		return ""
	case annotations.ReadOnlyHint:
		return draft.Reads
	case annotations.DestructiveHint == nil || *annotations.DestructiveHint:
		return draft.Destroys
	default:
		return draft.Adds
	}
}
