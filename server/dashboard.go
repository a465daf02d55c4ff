package server

import "net/http"

func (s *Server) routeDashboard(*http.ServeMux) {}
