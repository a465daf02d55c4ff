package server

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/andon/andon/internal/base/document"
)

//go:embed openapi.yaml
var openAPISource []byte

// openAPI is the description as JSON. It is written in YAML, for those who must keep it true.
var openAPI = sync.OnceValues(func() (json.RawMessage, error) {
	doc, err := document.Read("the OpenAPI description", openAPISource, 0)
	if err != nil {
		return nil, err
	}
	return doc.Root().JSON(), doc.Err()
})

func (s *Server) describe(w http.ResponseWriter, r *http.Request) {
	description, err := openAPI()
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	respond(w, http.StatusOK, jsonType, description)
}
