package transport

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/internal/base/fault"
)

// serveRequest serves a GET or POST. It returns an error only if it has written nothing.
func (h *Handler) serveRequest(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, POST")
		return withStatus(http.StatusMethodNotAllowed, "send GraphQL by POST or GET")
	}
	if max(r.ContentLength, int64(len(r.URL.RawQuery))) > h.config.MaxBodyBytes {
		return h.tooLarge("the request")
	}
	ctx, err := h.authenticate(r.Context(), r, r.Header.Get("Authorization"))
	if err != nil {
		return err
	}
	mediaType := negotiate(r, mediaGraphQL, mediaJSON, mediaEventStream)
	if mediaType == "" {
		return withStatus(http.StatusNotAcceptable, "accept one of %s, %s and %s", mediaGraphQL, mediaJSON, mediaEventStream)
	}
	text, decode, err := h.readRequest(ctx, w, r)
	if err != nil {
		return err
	}
	op, err := h.admit(ctx, text, decode)
	defer op.forget()
	if _, unread := errors.AsType[unreadError](err); unread {
		return err
	}
	if err == nil && op.kind() == ast.Mutation && r.Method == http.MethodGet {
		w.Header().Set("Allow", "POST")
		return withStatus(http.StatusMethodNotAllowed, "send a mutation by POST")
	}
	switch {
	case mediaType == mediaEventStream:
		return h.serveEvents(ctx, w, r, op, err)
	case err != nil:
		return err
	}
	response, err := answerOnce(ctx, op)
	if err != nil {
		return err
	}
	reply(w, mediaType, http.StatusOK, response)
	return nil
}

// readRequest returns a request's text, and what decodes it.
func (h *Handler) readRequest(caller context.Context, w http.ResponseWriter, r *http.Request) ([]byte, decoder, error) {
	if r.Method == http.MethodGet {
		text, _ := url.QueryUnescape(r.URL.RawQuery) // The decoder reports a fault.
		return []byte(text), func([]byte) (*graphql.RawParams, error) { return h.paramsFromURL(r.URL.RawQuery) }, nil
	}
	if err := checkContentType(r); err != nil {
		return nil, nil, err
	}
	body, err := h.config.Allowance.ReadBody(caller, http.MaxBytesReader(w, r.Body, h.config.MaxBodyBytes), r.ContentLength)
	if _, oversize := errors.AsType[*http.MaxBytesError](err); oversize {
		return nil, nil, h.tooLarge("the request")
	}
	if err != nil && fault.As(err) == nil {
		err = fault.New(fault.InvalidInput, "the request's body did not arrive whole within %s; send it again", ReadTimeout)
	}
	return body, h.paramsFromJSON, err
}

// answerOnce runs an operation that has exactly one response.
func answerOnce(ctx context.Context, op operation) ([]byte, error) {
	const needsStream = "%s needs a stream; use a WebSocket, or send Accept: " + mediaEventStream
	if op.kind() == ast.Subscription {
		return nil, fault.New(fault.InvalidInput, needsStream, "a subscription")
	}
	results, err := op.start(ctx)
	if err != nil {
		return nil, err
	}
	response, err := results.next()
	switch {
	case err != nil:
		return nil, err
	case response == nil:
		return nil, errors.Join(errors.New("the executor gave no response"), ctx.Err())
	case !results.done:
		return nil, fault.New(fault.InvalidInput, needsStream, "@defer")
	}
	return response, nil
}
