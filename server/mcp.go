package server

import "net/http"

func (s *Server) routeMCP(*http.ServeMux) {}
