package server

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"strings"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
)

// authenticate returns a context in which the holder of a bearer token, or else of a cookie, acts.
func (s *Server) authenticate(ctx context.Context, r *http.Request, authorization string) (context.Context, error) {
	caller, err := s.identify(ctx, r, authorization)
	if err != nil {
		return nil, s.engine.Public(ctx, err)
	}
	if err := s.checkRestoreHold(caller); err != nil {
		return nil, err
	}
	if !s.requests.allow(cmp.Or(caller.RunID, caller.TokenID)) {
		return nil, fault.New(fault.RateLimited, "this token is limited to %d requests a minute; wait and try again", s.requests.perMinute)
	}
	return access.With(ctx, caller), nil
}

func (s *Server) identify(ctx context.Context, r *http.Request, authorization string) (caller access.Caller, err error) {
	if cookie := s.sessionSecret(r); cookie != "" && authorization == "" {
		// Without an Origin, nothing shows that the dashboard sent the request.
		caller, err = s.engine.Tokens.AuthenticateSession(ctx, cookie, r.Header.Get("Origin") == "")
		return caller, s.countFailure(r, err)
	}
	secret := bearerSecret(authorization)
	if secret == "" {
		return caller, fault.New(fault.Unauthenticated, `send a token, as "Authorization: Bearer TOKEN"`)
	}
	switch r.Pattern {
	case attemptRoute, claimPermitRoute:
		caller, err = s.engine.Tokens.Recognize(ctx, secret)
	case receiptRoute, receiptByKeyRoute:
		caller, err = s.engine.Tokens.RecognizeClaimant(ctx, secret)
	default:
		caller, err = s.engine.Tokens.Authenticate(ctx, secret)
	}
	if access.IsCredential(secret) {
		// A replaced run credential is how a worker learns that it must attach, so that is no failed sign-in.
		return caller, err
	}
	return caller, s.countFailure(r, err)
}

// bearerSecret returns "" for an authorization of any other scheme.
func bearerSecret(authorization string) string {
	if scheme, secret, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return ""
}

// countFailure returns err, unless that is one failed sign-in too many from the request's address.
func (s *Server) countFailure(r *http.Request, err error) error {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	if fault.Is(err, fault.Unauthenticated) && !s.failures.allow(address) {
		return fault.New(fault.RateLimited, "more than %d sign-ins a minute have failed from this address; check the token, and wait", s.failures.perMinute)
	}
	return err
}
