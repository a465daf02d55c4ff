package upstream

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// probeTimeout is how long server/discover may go unanswered before initialize is sent.
	probeTimeout = 3 * time.Second
	// probeGrace is for a server that accepts both, out of order. It then goes by the newer.
	probeGrace = 500 * time.Millisecond
)

var errProbeIgnored = errors.New("the server answered initialize, and not server/discover")

// boundedProbe sends initialize to a program that has not answered server/discover in time. The probe
// stays open meanwhile, since a program that was only slow to start may accept it and refuse the other.
func boundedProbe(self *mcp.Implementation) mcp.Middleware {
	// agreed is the answer to that initialize, kept for when the SDK falls back to its own.
	var agreed mcp.Result
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			session, _ := request.GetSession().(*mcp.ClientSession)
			switch {
			case method == "initialize" && agreed != nil:
				return agreed, nil
			case method != "server/discover":
				return next(ctx, method, request)
			}
			probing, abandon := context.WithCancel(withoutNotice(ctx))
			defer abandon()
			var discovered mcp.Result
			probed := make(chan error, 1)
			go func() {
				var err error
				discovered, err = next(probing, method, request)
				probed <- err
			}()
			select {
			case err := <-probed:
				return discovered, err
			case <-time.After(probeTimeout):
			}
			params := &mcp.InitializeParams{ProtocolVersion: initializeRevision, ClientInfo: self, Capabilities: &mcp.ClientCapabilities{}}
			var ignored <-chan time.Time
			if result, err := next(ctx, "initialize", &mcp.InitializeRequest{Session: session, Params: params}); err == nil {
				agreed, ignored = result, time.After(probeGrace)
			}
			select {
			case err := <-probed:
				return discovered, err
			case <-ignored:
				return nil, errProbeIgnored
			}
		}
	}
}
