package server

import (
	"bytes"
	"context"
	"io"
	"net/http"

	strictjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
)

// mcpPost is the HTTP request that carries a message, with what was learned in admitting it.
type mcpPost struct {
	// Request has the caller in its context.
	*http.Request
	// replaced is the refusal of a credential that is good only for receipts.
	replaced error
	// flaw is what makes the body inexact, such as a key that appears twice.
	flaw error
}

type mcpPostKey struct{}

func mcpPostOf(ctx context.Context) mcpPost {
	post, _ := ctx.Value(mcpPostKey{}).(mcpPost)
	return post
}

func (s *Server) routeMCP(mux router) {
	tools := s.newMCPServer()
	protocol := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{
		// Without sessions any replica can answer, and the newest revision is served.
		Stateless:                    true,
		JSONResponse:                 true,
		PropagateRequestCancellation: true,
		MaxRequestBodyBytes:          int64(s.settings.Limits.BodyBytes),
		// That check refuses reverse proxies. It guards servers that ask for no token, and this one always does.
		DisableLocalhostProtection: true,
	})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		post, err := s.admitMCP(w, r)
		if err != nil {
			s.refuse(w, r, err)
			return
		}
		protocol.ServeHTTP(w, post.WithContext(context.WithValue(post.Context(), mcpPostKey{}, post)))
	})
}

// admitMCP makes the checks that a REST route makes, in the same order.
func (s *Server) admitMCP(w http.ResponseWriter, r *http.Request) (post mcpPost, err error) {
	authorization := r.Header.Get("Authorization")
	ctx, err := s.authenticate(r.Context(), r, authorization)
	if fault.Is(err, fault.Unauthenticated) && access.IsCredential(bearerSecret(authorization)) {
		post.replaced = err
		ctx, err = s.authenticate(r.Context(), asReceipt(r), authorization)
	}
	if err != nil {
		return post, err
	}
	body, err := s.readBody(ctx, w, r)
	if err != nil {
		return post, err
	}
	if err := access.From(ctx).Require("/mcp", access.Claim, access.Act); err != nil {
		return post, err
	}
	if jsontext.Value(body).Kind() == '[' {
		return post, fault.New(fault.InvalidInput, "a batch would slip past the limits on requests; send one message at a time")
	}
	if err := strictjson.Unmarshal(body, new(jsontext.Value)); err != nil {
		post.flaw = explainJSON(err)
	}
	post.Request = r.WithContext(ctx)
	post.Body = io.NopCloser(bytes.NewReader(body))
	return post, nil
}

// asReceipt returns a request that is signed in as one to the REST route for receipts is.
func asReceipt(r *http.Request) *http.Request {
	receipt := r.WithContext(r.Context())
	receipt.Pattern = receiptRoute
	return receipt
}
