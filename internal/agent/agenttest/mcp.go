package agenttest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

const marker = "serve-mcp-for-a-test"

// MCPServer is the test binary as a small MCP server, yet to be started. Its tools are:
//
//	echo    returns its arguments, as text and as structured content; it says that it only reads
//	pay     succeeds
//	fail    returns an error result
//	broken  returns a protocol error
//	ask     asks for more input
//	hang    reports progress, and waits to be cancelled; given {"then":"change"}, it then does that
//	die     exits without an answer
//	env     returns the environment
//	change  adds the tool "extra", removes "fail", and gives "pay" another description
type MCPServer struct {
	// Command starts it.
	Command []string
	journal string
}

// NewMCPServer returns a server. The test binary's TestMain must call [ServeMCP].
func NewMCPServer(t testing.TB) MCPServer {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	journal := filepath.Join(t.TempDir(), "calls")
	require.NoError(t, os.WriteFile(journal, nil, 0o600))
	return MCPServer{Command: []string{self, marker, journal}, journal: journal}
}

// Calls returns the calls that reached the server, each as its tool, a space and its arguments.
func (s MCPServer) Calls(t testing.TB) []string {
	t.Helper()
	text, err := os.ReadFile(s.journal)
	require.NoError(t, err)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// ServeMCP serves and exits if this process was started as a [MCPServer], and otherwise returns.
func ServeMCP() {
	if len(os.Args) != 3 || os.Args[1] != marker {
		return
	}
	journal, err := os.OpenFile(os.Args[2], os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		panic(err)
	}
	_ = newTools(journal).Run(context.Background(), &mcp.StdioTransport{})
	os.Exit(0)
}

// Handler serves the same tools over Streamable HTTP, in this process, so "die" must not be called.
// With sessions it speaks the older revisions, and without them the newest.
func (s MCPServer) Handler(t testing.TB, sessions bool) http.Handler {
	t.Helper()
	journal, err := os.OpenFile(s.journal, os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	served := newTools(journal)
	t.Cleanup(func() {
		for session := range served.Sessions() {
			_ = session.Close()
		}
		_ = journal.Close()
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return served.Server },
		&mcp.StreamableHTTPOptions{Stateless: !sessions, PropagateRequestCancellation: !sessions})
}

func newTools(journal *os.File) tools {
	s := tools{mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{PageSize: 2, Instructions: "Pay with care."}), journal}
	for _, name := range []string{"echo", "pay", "fail", "broken", "ask", "hang", "die", "env", "change"} {
		s.add(name, "The tool "+name+".")
	}
	return s
}

type tools struct {
	*mcp.Server
	journal *os.File
}

func (s tools) add(name, description string) {
	s.AddTool(&mcp.Tool{
		Name: name, Description: description, InputSchema: json.RawMessage(`{"type":"object"}`),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "echo"},
	}, s.call)
}

func (s tools) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	params := request.Params
	fmt.Fprintf(s.journal, "%s %s\n", params.Name, params.Arguments)
	text := &mcp.TextContent{Text: "done"}
	result := &mcp.CallToolResult{Content: []mcp.Content{text}}
	switch params.Name {
	case "echo":
		text.Text, result.StructuredContent = string(params.Arguments), params.Arguments
	case "fail":
		text.Text, result.IsError = "the bank timed out", true
	case "broken":
		return nil, os.ErrInvalid
	case "ask":
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure": &mcp.ElicitParams{Message: "Are you sure?"}}, RequestState: "asked"}, nil
	case "hang":
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: params.GetProgressToken(), Progress: 1, Total: 2, Message: "halfway"})
		<-ctx.Done()
		fmt.Fprintln(s.journal, "hang cancelled")
		if string(params.Arguments) == `{"then":"change"}` {
			s.change()
		}
	case "die":
		os.Exit(3)
	case "env":
		text.Text = strings.Join(os.Environ(), "\n")
	case "change":
		s.change()
	}
	return result, nil
}

func (s tools) change() {
	s.add("pay", "Pays twice.")
	s.RemoveTools("fail")
	s.add("extra", "The tool extra.")
}
