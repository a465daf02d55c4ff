package server

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"strings"

	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/fault"
)

// authenticate returns a context in which the holder of a bearer token acts.
func (s *Server) authenticate(ctx context.Context, r *http.Request, authorization string) (context.Context, error) {
	identify := s.engine.Tokens.Authenticate
	if r.Pattern == receiptRoute {
		identify = s.engine.Tokens.AuthenticateClaimant
	}
	scheme, secret, _ := strings.Cut(authorization, " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return nil, fault.New(fault.Unauthenticated, `send a token, as "Authorization: Bearer TOKEN"`)
	}
	caller, err := identify(ctx, secret)
	if err != nil {
		// A replaced run credential is how a worker learns that it must attach, so that is no failed sign-in.
		address, _, _ := net.SplitHostPort(r.RemoteAddr)
		if fault.Is(err, fault.Unauthenticated) && !access.IsCredential(secret) && !s.failures.allow(address) {
			return nil, fault.New(fault.RateLimited, "more than %d sign-ins a minute have failed from this address; check the token, and wait", s.failures.perMinute)
		}
		return nil, s.engine.Public(ctx, err)
	}
	if !s.requests.allow(cmp.Or(caller.RunID, caller.TokenID)) {
		return nil, fault.New(fault.RateLimited, "this token is limited to %d requests a minute; wait and try again", s.requests.perMinute)
	}
	return access.With(ctx, caller), nil
}
