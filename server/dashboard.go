package server

import (
	"github.com/andon/andon/web"
)

// routeDashboard serves the dashboard's static files, which are open, and its way of signing in.
func (s *Server) routeDashboard(mux router) {
	for _, screens := range []string{"/{$}", "/inbox/", "/factories", "/factories/", "/tokens", "/explorer"} {
		mux.HandleFunc("GET "+screens, web.ServePage)
	}
	mux.Handle("GET /assets/", web.Assets())

	mux.Handle("POST /session", s.cookieEndpoint(s.signIn))
	mux.Handle("DELETE /session", s.cookieEndpoint(s.signOut))
	mux.HandleFunc("POST /session/links", s.newLink)
}
