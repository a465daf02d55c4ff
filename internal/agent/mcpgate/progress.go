package mcpgate

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/internal/agent/upstream"
)

// progress tells the host that a call is alive. The number that it sends only counts its
// reports, since that must increase across both the wait and the upstream's own progress.
type progress struct {
	// ticker runs only while the call waits, so that a host can still time out a server that hangs.
	ticker  *time.Ticker
	relayed chan string
	// stop returns once nothing more will be sent.
	stop func()
}

func startProgress(ctx context.Context, request *mcp.CallToolRequest, every time.Duration, waitingFor func() string) *progress {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	p := &progress{ticker: time.NewTicker(every), relayed: make(chan string, 1), stop: func() { cancel(); <-stopped }}
	go func() {
		defer close(stopped)
		defer p.ticker.Stop()
		report := mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken()}
		for report.ProgressToken != nil {
			select {
			case <-p.ticker.C:
				report.Message = waitingFor()
			case report.Message = <-p.relayed:
			case <-ctx.Done():
				return
			}
			report.Progress++
			_ = request.Session.NotifyProgress(ctx, new(report)) // It fails only if the host has gone.
		}
	}()
	return p
}

func (p *progress) endWait() { p.ticker.Stop() }

// relay drops a report that the host is too slow for.
func (p *progress) relay(report upstream.Progress) {
	if report.Total > 0 {
		report.Message = strings.TrimSpace(fmt.Sprintf("%s (%g of %g)", report.Message, report.Done, report.Total))
	}
	select {
	case p.relayed <- report.Message:
	default:
	}
}
