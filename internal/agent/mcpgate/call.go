package mcpgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/base/plaintext"
)

const unconfirmedNote = "Andon cannot tell whether this took effect, and has paused the run until a person finds out. Do not repeat it."

// call is the only path to the upstream's tools.
func (g *gateway) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	action := client.Action{Name: request.Params.Name, Arguments: request.Params.Arguments}
	if len(action.Arguments) == 0 || string(action.Arguments) == "null" {
		action.Arguments = json.RawMessage("{}")
	}
	progress := startProgress(ctx, request, g.KeepAlive, g.waitingFor)
	defer progress.stop()

	pauses := g.pauses.Load()
	claim, err := g.run.executor.Claim(ctx, client.ProposalInput{Action: action, Circumstances: client.Circumstances{Conversation: g.run.own != nil}})
	if _, stopped := errors.AsType[*client.StoppedError](err); !stopped && ctx.Err() == nil {
		g.pause.Store(nil)
	}
	if err != nil {
		return denial(action, err), nil
	}
	progress.endWait()

	if err := g.checkStart(ctx, action, claim, g.pauses.Load() != pauses); err != nil {
		g.report(ctx, claim, client.ReceiptFor(nil, client.NotDone(err)))
		return denial(action, err), nil
	}
	answer := g.upstream.Call(ctx, strings.TrimPrefix(action.Name, g.Prefix), action.Arguments, progress.relay)

	doubtful := answer.Outcome == upstream.Lost || answer.Outcome == upstream.Failed && !g.TrustErrors
	unconfirmed := doubtful && g.run.reachesOutside(ctx, claim)
	g.report(ctx, claim, answer.Receipt(unconfirmed))
	if unconfirmed {
		answer.Result.Content = append(answer.Result.Content, &mcp.TextContent{Text: unconfirmedNote})
	}
	return answer.Result, nil
}

func (g *gateway) checkStart(ctx context.Context, action client.Action, claim client.Claim, paused bool) error {
	// A person may have taken hours, and not every server says when its tools change.
	if paused || g.upstream.Remote() {
		if err := g.tools.refresh(ctx, paused); err != nil && g.upstream.Remote() {
			return err
		}
	}
	if claim.CheckExpiry() != nil {
		return errors.New("its permit expired first; call it again")
	}
	return g.tools.check(action.Name)
}

// report leaves a receipt that cannot be sent to the server's own deadline, which brings in a person.
// The agent still gets its result: an error would invite it to repeat the action.
func (g *gateway) report(ctx context.Context, claim client.Claim, receipt client.ReceiptInput) {
	if err := g.run.api.Report(ctx, claim, receipt); err != nil {
		g.Log.Print(plaintext.Line(err.Error()))
	}
}

// denial is a result and not a protocol error, so that the model reads it.
func denial(action client.Action, why error) *mcp.CallToolResult {
	result := new(mcp.CallToolResult)
	result.SetError(fmt.Errorf("%s was not called: %w", action.Name, why))
	return result
}

func (g *gateway) waitingFor() string {
	if stop := g.pause.Load(); stop != nil {
		return "Waiting for a person: " + stop.Message
	}
	return "Waiting for Andon's verdict."
}
