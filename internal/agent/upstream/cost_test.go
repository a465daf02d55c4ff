package upstream_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/upstream"
)

// BenchmarkALargeResult includes the work of the server, which is in the same process.
func BenchmarkALargeResult(b *testing.B) {
	var text strings.Builder
	for i := 0; text.Len() < 1<<20; i++ {
		fmt.Fprintf(&text, "| %d | The invoice \"INV-%d\" was sent to its customer, and has not been paid yet. |\n", i, 7*i)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "ledger"}, nil)
	server.AddTool(&mcp.Tool{Name: "list", InputSchema: map[string]any{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text.String()}}}, nil
	})
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	b.Cleanup(remote.Close)
	ledger, err := upstream.Start(b.Context(), upstream.Config{Command: []string{remote.URL}})
	require.NoError(b, err)
	b.Cleanup(ledger.Close)

	b.ReportAllocs()
	for b.Loop() {
		answer := ledger.Call(b.Context(), "list", nil, nil)
		require.Len(b, answer.Text(), text.Len())
		require.NotEmpty(b, answer.Receipt(false).Fingerprint)
	}
}
