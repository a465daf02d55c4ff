package server

import (
	"net/http"

	"github.com/andon/andon/internal/storage/allowance"
)

type patterns []string

func (p *patterns) Handle(pattern string, _ http.Handler) { *p = append(*p, pattern) }

func (p *patterns) HandleFunc(pattern string, _ func(http.ResponseWriter, *http.Request)) {
	p.Handle(pattern, nil)
}

// Allowance lets a test fill the backlog, and see how long it is.
func (s *Server) Allowance() *allowance.Allowance { return s.allowance }

// Patterns lists every route that the server has.
func (s *Server) Patterns() []string {
	var all patterns
	s.route(&all)
	return all
}
