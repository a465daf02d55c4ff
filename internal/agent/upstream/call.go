package upstream

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// Progress is a server's report on a call under way. Total is 0 if it is not known.
type Progress struct {
	Done, Total float64
	Message     string
}

// Call calls a tool, at most once, with arguments that are a JSON object. If ctx ends first, the
// server is told to cancel and the answer is [Lost]. onProgress may be nil, and must not block.
func (s *Server) Call(ctx context.Context, tool string, arguments json.RawMessage, onProgress func(Progress)) Answer {
	answer := s.call(ctx, tool, arguments, onProgress)
	answer.environ, answer.arguments = s.config.Environ, arguments
	return answer
}

func (s *Server) call(ctx context.Context, tool string, arguments json.RawMessage, onProgress func(Progress)) Answer {
	// The link is read first: one that replaces it has its notice ready before it can be seen.
	l := s.link.Load()
	if s.Remote() && s.remote.unreported.Swap(false) {
		return failure(NotSent, sessionLost)
	}
	ctx, stop := s.whileOpen(ctx)
	defer stop()
	params := &mcp.CallToolParams{Name: tool}
	if len(arguments) > 0 {
		params.Arguments = arguments
	}
	if onProgress != nil {
		token := rand.Text()
		params.SetProgressToken(token)
		s.progress.Store(token, onProgress)
		defer s.progress.Delete(token)
	}
	var (
		result *mcp.CallToolResult
		err    error
	)
	seen := l.wire.observe(ctx, func(ctx context.Context) { result, err = l.CallTool(ctx, params) })
	undelivered, overHTTP := errors.AsType[*deliveryError](err)
	switch {
	case !seen.id.IsValid():
		return unanswered(NotSent, s.plain(err))
	case overHTTP && undelivered.outcome == NotSent && undelivered.status == http.StatusNotFound:
		l.lossKnown.Store(true)
		return failure(NotSent, sessionLost)
	case overHTTP:
		return unanswered(undelivered.outcome, undelivered)
	case seen.response == nil:
		return unanswered(Lost, s.plain(err))
	case seen.response.Error == nil:
		if err != nil { // The result may have come just as the SDK gave up waiting for it.
			result = decodeResult(seen.response.Result)
		}
		return answerOf(result, seen.response.Result)
	}
	// For a stream that ends too soon, the SDK makes up a response with an error of its own. So do we, for one that is doubted.
	if said, ok := errors.AsType[*jsonrpc.Error](seen.response.Error); !ok || said.Code == codeDoubted {
		return unanswered(Lost, seen.response.Error)
	}
	return unanswered(Failed, seen.response.Error)
}

// unanswered explains a call that has no result.
func unanswered(outcome Outcome, why error) Answer {
	switch outcome {
	case NotSent:
		return failure(outcome, "The call was not sent to the MCP server, or not let in, so nothing happened: %v.", why)
	case Failed:
		return failure(outcome, "The MCP server answered with an error: %v", why)
	default:
		return failure(outcome, "The MCP server did not answer, so the call may or may not have taken effect: %v.", why)
	}
}

// decodeResult returns nil for a result that cannot be read.
func decodeResult(raw json.RawMessage) *mcp.CallToolResult {
	result := new(mcp.CallToolResult)
	if json.Unmarshal(raw, result) != nil {
		return nil
	}
	return result
}

// answerOf takes a result both as it was decoded and as it came, since decoding rounds its numbers.
func answerOf(result *mcp.CallToolResult, raw json.RawMessage) Answer {
	if result == nil || !gjson.ParseBytes(raw).IsObject() {
		return failure(Lost, "The MCP server's answer could not be read, so the call may or may not have taken effect.")
	}
	if result.NeedsInput() {
		return failure(Failed, "The MCP server asked for more input before it would finish, which Andon does not relay.")
	}
	// A fresh result has no trace of the protocol revision that the server speaks.
	answer := Answer{Outcome: Succeeded, Result: &mcp.CallToolResult{Content: result.Content, IsError: result.IsError}}
	if result.StructuredContent != nil {
		answer.Result.StructuredContent = json.RawMessage(gjson.GetBytes(raw, "structuredContent").Raw)
	}
	if result.IsError {
		answer.Outcome = Failed
	}
	return answer
}

func failure(outcome Outcome, format string, args ...any) Answer {
	text := &mcp.TextContent{Text: fmt.Sprintf(format, args...)}
	return Answer{Outcome: outcome, Result: &mcp.CallToolResult{IsError: true, Content: []mcp.Content{text}}}
}

func (s *Server) onProgress(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
	token, _ := request.Params.ProgressToken.(string)
	listener, _ := s.progress.Load(token)
	if report, ok := listener.(func(Progress)); ok {
		report(Progress{Done: request.Params.Progress, Total: request.Params.Total, Message: request.Params.Message})
	}
}
