package server

import (
	"net/http"
	"slices"

	"github.com/rs/cors"

	"github.com/andon/andon/internal/base/fault"
)

const preflightCacheSeconds = 600

// checkOrigin refuses every request from a page that is neither the server's own nor allowed,
// whatever its token, and gives CORS to the allowed ones.
func (s *Server) checkOrigin(next http.Handler) http.Handler {
	shared := cors.New(cors.Options{
		AllowOriginFunc: s.allowedOrigin,
		AllowedMethods:  []string{http.MethodGet, http.MethodPost},
		AllowedHeaders:  []string{"Authorization", "Content-Type", "Idempotency-Key", "Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name"},
		MaxAge:          preflightCacheSeconds,
	}).Handler(next)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		for _, origin := range r.Header.Values("Origin") {
			if !s.allowedOrigin(origin) && !s.ownOrigin(r, origin) {
				s.refuse(w, r, fault.New(fault.Forbidden, "pages from %.200q may not call this server; its operator can add them to allowedOrigins", origin))
				return
			}
		}
		shared.ServeHTTP(w, r)
	})
}

func (s *Server) allowedOrigin(origin string) bool {
	return slices.Contains(s.settings.AllowedOrigins, origin)
}

// ownOrigin takes the request's host with either scheme, since a proxy may have ended TLS.
func (s *Server) ownOrigin(r *http.Request, origin string) bool {
	return origin != "" && slices.Contains([]string{originOf(s.settings.PublicURL), originOf("http://" + r.Host), originOf("https://" + r.Host)}, origin)
}
