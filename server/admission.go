package server

import (
	"context"

	"github.com/andon/andon/internal/base/fault"
)

// retryAfterSeconds is the shortest wait that the header can ask for. A full backlog is usually worked off in less.
const retryAfterSeconds = "1"

var errOverloaded = fault.New(fault.RateLimited, "the server has more work than it can take, and did nothing with this request; send it again in a second")

// admitWork refuses a request that would start work, if too many such requests already wait for the database.
// What finishes or stops work must not call it, since those requests are how the load comes down.
func (s *Server) admitWork(ctx context.Context) (context.Context, error) {
	ctx, admitted := s.allowance.Admit(ctx)
	if admitted {
		return ctx, nil
	}
	s.overloadWarning.Do(func() {
		s.logger.WarnContext(ctx, "the server is overloaded, and is asking clients to send new runs and proposals again later", "backlog", s.allowance.Backlog())
	})
	return nil, errOverloaded
}
