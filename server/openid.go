package server

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/openid"
)

const (
	beginPath    = "/session/oidc"
	callbackPath = beginPath + "/callback"
	// flowLifetime is how long someone may take at the provider.
	flowLifetime = 10 * time.Minute
)

// flow is a sign-in that is under way. The browser keeps it in a cookie, so it may come back to any replica.
//
// GET /session/provider gives the provider's {name, url}. GET /session/oidc takes next, or a port and a
// challenge, and redirects there. GET /session/oidc/callback then sets the session's cookie, or redirects to
// that port with a code. POST /session/login trades the code for {token, expiresAt}, and POST /session/logout ends that token.
type flow struct {
	openid.Flow
	// Next is the screen to show afterwards.
	Next string
	// Port and Challenge are set if andon login waits for the sign-in, on the browser's machine.
	Port      uint16
	Challenge string
}

func (s *Server) routeOpenID(mux router) {
	mux.HandleFunc("GET /session/provider", s.describeProvider)
	mux.HandleFunc("GET "+beginPath, s.beginSignIn)
	mux.HandleFunc("GET "+callbackPath, s.finishSignIn)
	mux.HandleFunc("POST /session/login", s.finishLogin)
	mux.Handle("POST /session/logout", endpoint(s, access.Identify, func(ctx context.Context, _ request[noBody]) (noBody, error) {
		return noBody{}, s.engine.Tokens.SignOut(ctx)
	}))
}

// baseURL is where the request's browser reaches this server.
func (s *Server) baseURL(r *http.Request) string {
	return cmp.Or(s.settings.PublicURL, "http://"+r.Host)
}

// isHTTPS reports whether the request is known to have come by HTTPS, which a proxy may have ended.
func (s *Server) isHTTPS(r *http.Request) bool {
	return r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https:") || originOf(s.settings.PublicURL) == originOf("https://"+r.Host)
}

// providerView is empty on a server that has no provider.
type providerView struct {
	Name string `json:"name,omitempty"`
	URL  string `json:"url,omitempty"`
}

func (s *Server) describeProvider(w http.ResponseWriter, r *http.Request) {
	var view providerView
	if s.provider != nil {
		view = providerView{Name: s.provider.Host(), URL: s.baseURL(r) + beginPath}
	}
	respond(w, http.StatusOK, jsonType, view)
}

func (s *Server) requireProvider() error {
	if s.provider == nil {
		return fault.New(fault.NotFound, "this server has no OpenID provider; use a token")
	}
	return s.engine.Restore.Check()
}

func (s *Server) beginSignIn(w http.ResponseWriter, r *http.Request) {
	begun, err := readFlow(r.URL.Query())
	if err = cmp.Or(s.requireProvider(), err); err != nil {
		s.refuseSignIn(w, r, begun, err)
		return
	}
	var page string
	if begun.Flow, page, err = s.provider.Begin(r.Context(), s.baseURL(r)+callbackPath); err != nil {
		s.refuseSignIn(w, r, begun, err)
		return
	}
	encoded, _ := json.Marshal(begun) // Strings and numbers always encode.
	cookie := s.flowCookie(r, begun.State)
	cookie.Value, cookie.MaxAge = base64.RawURLEncoding.EncodeToString(encoded), int(flowLifetime.Seconds())
	http.SetCookie(w, cookie)
	http.Redirect(w, r, page, http.StatusSeeOther)
}

// readFlow reads where a sign-in is to end: at a screen of this server, or at a port of the browser's own machine.
func readFlow(query url.Values) (flow, error) {
	if !query.Has("port") {
		// A browser takes "//host" and "/\host" for another server, and drops a tab from between them.
		if next := query.Get("next"); regexp.MustCompile(`^/\w[\w/.~%?&=+,:-]{0,500}$`).MatchString(next) {
			return flow{Next: next}, nil
		}
		return flow{Next: "/"}, nil
	}
	port, err := strconv.ParseUint(query.Get("port"), 10, 16)
	if err != nil || port == 0 || !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(query.Get("challenge")) {
		return flow{}, fault.New(fault.InvalidInput, "this link is not whole; copy all of what andon login printed")
	}
	return flow{Port: uint16(port), Challenge: query.Get("challenge")}, nil
}

// flowCookie is named for its state, so that two tabs can sign in at once. It is Lax, since the
// provider's page sends the browser back. Its prefix keeps a neighbouring domain from planting one.
func (s *Server) flowCookie(r *http.Request, state string) *http.Cookie {
	cookie := &http.Cookie{Name: "andon_signin_" + state, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.isHTTPS(r)}
	if cookie.Secure {
		cookie.Name = "__Host-" + cookie.Name
	}
	return cookie
}

// takeFlow returns the flow that the request's state names, and has the browser forget it. If there is none, it is zero.
func (s *Server) takeFlow(w http.ResponseWriter, r *http.Request) (begun flow) {
	spent := s.flowCookie(r, r.URL.Query().Get("state"))
	cookie, err := r.Cookie(spent.Name)
	if err != nil {
		return flow{}
	}
	spent.MaxAge = -1
	http.SetCookie(w, spent)
	if encoded, err := base64.RawURLEncoding.DecodeString(cookie.Value); err != nil || json.Unmarshal(encoded, &begun) != nil {
		return flow{}
	}
	return begun
}

func (s *Server) finishSignIn(w http.ResponseWriter, r *http.Request) {
	begun := s.takeFlow(w, r)
	switch pass, err := s.admit(r, begun); {
	case err != nil:
		s.refuseSignIn(w, r, begun, s.countFailure(r, err))
	case begun.Port != 0:
		begun.answerCommand(w, r, "code", pass.Secret)
	default:
		s.setCookie(w, r, pass)
		http.Redirect(w, r, begun.Next, http.StatusSeeOther)
	}
}

func (s *Server) admit(r *http.Request, begun flow) (access.Pass, error) {
	if err := s.requireProvider(); err != nil {
		return access.Pass{}, err
	}
	identity, err := s.provider.Finish(r.Context(), begun.Flow, r.URL.Query())
	if err != nil {
		return access.Pass{}, err
	}
	return s.engine.Tokens.SignIn(r.Context(), identity, begun.Challenge)
}

// answerCommand sends the browser to the command that waits on its machine.
func (f flow) answerCommand(w http.ResponseWriter, r *http.Request, key, value string) {
	query := url.Values{"challenge": {f.Challenge}, key: {value}}
	http.Redirect(w, r, "http://127.0.0.1:"+strconv.Itoa(int(f.Port))+"/?"+query.Encode(), http.StatusSeeOther)
}

func (s *Server) refuseSignIn(w http.ResponseWriter, r *http.Request, begun flow, err error) {
	refusal := s.problemOf(r.Context(), err)
	if begun.State != "" {
		s.logger.InfoContext(r.Context(), "refused a sign-in", "reason", refusal.Detail)
	}
	if begun.Port != 0 {
		begun.answerCommand(w, r, "error", refusal.Detail)
	} else {
		showRefusal(w, refusal)
	}
}

type loginToken struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// finishLogin takes "Authorization: Bearer CODE.VERIFIER" from andon login.
func (s *Server) finishLogin(w http.ResponseWriter, r *http.Request) {
	code, verifier, _ := strings.Cut(bearerSecret(r.Header.Get("Authorization")), ".")
	if pass, err := s.engine.Tokens.FinishLogin(r.Context(), code, verifier); err != nil {
		s.refuse(w, r, s.countFailure(r, err))
	} else {
		respond(w, http.StatusOK, jsonType, loginToken{pass.Secret, pass.ExpiresAt})
	}
}
