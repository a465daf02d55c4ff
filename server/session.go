package server

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/andon/andon/internal/engine/access"
)

// cookieName has the port in it, since browsers share a host's cookies among its ports.
func cookieName(r *http.Request) string {
	return strings.TrimSuffix("andon_session_"+(&url.URL{Host: r.Host}).Port(), "_")
}

// sessionSecret returns the request's cookie, or "". An allowed origin's pages must bring a token of their own.
func (s *Server) sessionSecret(r *http.Request) string {
	cookie, err := r.Cookie(cookieName(r))
	if origin := r.Header.Get("Origin"); err != nil || (origin != "" && !s.ownOrigin(r, origin)) {
		return ""
	}
	return cookie.Value
}

func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, pass access.Pass) {
	cookie := &http.Cookie{
		Name: cookieName(r), Value: pass.Secret, Path: "/", Expires: pass.ExpiresAt,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: s.isHTTPS(r),
	}
	if pass.Secret == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

// cookieEndpoint makes a route that answers with a session's cookie, or clears it.
func (s *Server) cookieEndpoint(handle func(*http.Request) (access.Pass, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pass, err := handle(r)
		if err != nil {
			s.refuse(w, r, err)
			return
		}
		s.setCookie(w, r, pass)
		w.WriteHeader(http.StatusNoContent)
	})
}

// signIn takes a token as "Authorization: Bearer", or a sign-in link's secret as "Authorization: Link".
func (s *Server) signIn(r *http.Request) (access.Pass, error) {
	authorization := r.Header.Get("Authorization")
	if secret, ok := strings.CutPrefix(authorization, "Link "); ok {
		pass, err := s.engine.Tokens.FollowLink(r.Context(), secret)
		return pass, s.countFailure(r, err)
	}
	ctx, err := s.authenticate(r.Context(), r, authorization)
	if err != nil {
		return access.Pass{}, err
	}
	return s.engine.Tokens.StartSession(ctx)
}

func (s *Server) signOut(r *http.Request) (access.Pass, error) {
	ctx, err := s.authenticate(r.Context(), r, "")
	if err != nil {
		return access.Pass{}, err
	}
	return access.Pass{}, s.engine.Tokens.EndSession(ctx)
}

type signInLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// newLink puts the secret in the fragment, which reaches no log and which a link preview cannot spend.
func (s *Server) newLink(w http.ResponseWriter, r *http.Request) {
	endpoint(s, access.Read, func(ctx context.Context, _ request[noBody]) (signInLink, error) {
		pass, err := s.engine.Tokens.NewLink(ctx)
		return signInLink{URL: s.baseURL(r) + "/#link=" + pass.Secret, ExpiresAt: pass.ExpiresAt}, err
	}).ServeHTTP(w, r)
}
