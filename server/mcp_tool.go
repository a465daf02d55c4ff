package server

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	strictjson "github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/internal/engine/access"
)

// mcpTool is a tool and its rule of access.
type mcpTool struct {
	*mcp.Tool
	needs  access.Ability
	handle mcp.ToolHandler
}

// toolInput is a tool's arguments.
type toolInput interface {
	// credential is empty where the request's own token acts.
	credential() string
}

// inRun lets a host, whose header holds a worker token for good, act with each credential that the token gets.
type inRun struct {
	Credential string `json:"credential,omitzero" jsonschema:"The run's latest credential, from start or attach. Leave it out if you connected with it."`
}

func (in inRun) credential() string { return in.Credential }

type asWorker struct{}

func (asWorker) credential() string { return "" }

// newTool is the only way to make a tool, so none can lack a rule of access. The arguments stay
// the bytes that were sent: the SDK's typed tools would round numbers and merge duplicate keys.
func newTool[In toolInput, Reply any](s *Server, name string, needs access.Ability, description string, handle func(context.Context, In) (Reply, error)) mcpTool {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Type: "object"}},
	})
	if err != nil {
		panic(err) // In is a type of ours.
	}
	serve := func(post mcpPost, arguments json.RawMessage) (reply Reply, err error) {
		if post.flaw != nil {
			return reply, post.flaw
		}
		var in In
		if len(arguments) > 0 {
			if err := strictjson.Unmarshal(arguments, &in, strictjson.RejectUnknownMembers(true)); err != nil {
				return reply, explainJSON(err)
			}
		}
		ctx, err := s.toolCaller(post, name, in.credential())
		if err != nil {
			return reply, err
		}
		if err := access.From(ctx).Require(name, needs); err != nil {
			return reply, err
		}
		return handle(ctx, in)
	}
	return mcpTool{&mcp.Tool{Name: name, Description: description, InputSchema: schema}, needs,
		func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			post := mcpPostOf(ctx)
			reply, err := serve(post, call.Params.Arguments)
			if err == nil {
				return toolResult(reply, false)
			}
			return toolResult(s.problemOf(post.Context(), err), true)
		}}
}

// toolCaller returns a context that ends with the HTTP request, in any revision of the protocol.
func (s *Server) toolCaller(post mcpPost, tool, credential string) (context.Context, error) {
	switch {
	case credential != "" && tool == receiptTool:
		return s.authenticate(post.Context(), asReceipt(post.Request), "Bearer "+credential)
	case credential != "":
		return s.authenticate(post.Context(), post.Request, "Bearer "+credential)
	case tool == receiptTool:
		return post.Context(), nil
	default:
		return post.Context(), post.replaced
	}
}

func toolResult[Body any](body Body, refused bool) (*mcp.CallToolResult, error) {
	encoded, err := json.Marshal(body)
	return &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: string(encoded)}}, StructuredContent: json.RawMessage(encoded), IsError: refused,
	}, err
}

func (s *Server) newMCPServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "andon", Version: "1"}, &mcp.ServerOptions{
		Instructions: mcpInstructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		// What is listed depends on the token.
		SetCacheable: func(_ context.Context, _ mcp.Request, cache *mcp.Cacheable) { cache.CacheScope = "private" },
	})
	forWorkers := map[string]bool{}
	for _, tool := range s.mcpTools() {
		server.AddTool(tool.Tool, tool.handle)
		forWorkers[tool.Name] = tool.needs == access.Claim
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil && !access.From(ctx).Can(access.Claim) {
				list.Tools = slices.DeleteFunc(list.Tools, func(tool *mcp.Tool) bool { return forWorkers[tool.Name] })
			}
			return result, err
		}
	})
	return server
}
