package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/Khan/genqlient/graphql"
)

// transport carries the generated operations, and turns every refusal into an [*Error].
type transport struct {
	base  *url.URL
	token string
	http  *http.Client
	// idempotencyKey is sent with a REST request.
	idempotencyKey string
}

// keyed returns a copy that sends an idempotency key, unless that is empty.
func (t transport) keyed(key string) transport {
	t.idempotencyKey = key
	return t
}

// waiting returns a copy with another time-out, for a request that waits for a model.
func (t transport) waiting(timeout time.Duration) transport {
	patient := *t.http
	t.http, patient.Timeout = &patient, timeout
	return t
}

// result is the reply to a GraphQL operation, over HTTP or a WebSocket.
type result struct {
	Data   json.RawMessage `json:"data"`
	Errors graphErrors     `json:"errors"`
}

type graphErrors []struct {
	Message    string `json:"message"`
	Extensions Error  `json:"extensions"`
}

// first returns the first error, or nil if there is none.
func (errs graphErrors) first() error {
	if len(errs) == 0 {
		return nil
	}
	refusal := errs[0].Extensions
	refusal.Message = errs[0].Message
	return &refusal
}

// Do runs any query or mutation and decodes its data into the pointer data, for
// selections that the other methods do not make.
func (c *Client) Do(ctx context.Context, query string, variables, data any) error {
	return c.api.MakeRequest(ctx, &graphql.Request{Query: query, Variables: variables}, &graphql.Response{Data: data})
}

// MakeRequest implements [graphql.Client].
func (t transport) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	var reply result
	if err := t.post(ctx, "graphql", request, &reply); err != nil {
		return err
	}
	if err := reply.Errors.first(); err != nil {
		return err
	}
	return t.decode(reply.Data, response.Data)
}

func (t transport) post(ctx context.Context, path string, body, reply any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // Escapes would count against the server's size limit.
	if err := encoder.Encode(body); err != nil {
		return fmt.Errorf("encode the request: %w", err)
	}
	return t.send(ctx, http.MethodPost, t.base.JoinPath(path), &encoded, reply)
}

func (t transport) get(ctx context.Context, path string, query url.Values, reply any) error {
	address := t.base.JoinPath(path)
	address.RawQuery = query.Encode()
	return t.send(ctx, http.MethodGet, address, nil, reply)
}

func (t transport) send(ctx context.Context, method string, address *url.URL, body io.Reader, reply any) error {
	response, err := t.open(ctx, method, address, body)
	if err != nil {
		return err
	}
	received, err := t.readAll(ctx, response)
	if err != nil {
		return err
	}
	return t.decode(received, reply)
}

// open returns the body of a response that is no refusal. The caller closes it.
func (t transport) open(ctx context.Context, method string, address *url.URL, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, address.String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if t.idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", t.idempotencyKey)
	}

	response, err := t.http.Do(request)
	if err != nil {
		return nil, t.unreachable(ctx, err)
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	received, err := t.readAll(ctx, response.Body)
	if err != nil {
		return nil, err
	}
	return nil, t.refusal(response.StatusCode, received)
}

func (t transport) readAll(ctx context.Context, body io.ReadCloser) ([]byte, error) {
	defer func() { _ = body.Close() }()
	received, err := io.ReadAll(body)
	if err != nil {
		return nil, t.unreachable(ctx, err)
	}
	return received, nil
}

func (t transport) decode(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s did not answer like an Andon server: %w", t.base, err)
	}
	return nil
}

// refusal reads a failed response, which holds GraphQL errors, a REST problem or, from a
// proxy, neither.
func (t transport) refusal(status int, body []byte) error {
	var reply struct {
		Error
		Detail string      `json:"detail"`
		Errors graphErrors `json:"errors"`
	}
	if json.Unmarshal(body, &reply) == nil {
		if err := reply.Errors.first(); err != nil {
			return err
		}
		if reply.Code != "" {
			return &Error{Code: reply.Code, Message: reply.Detail, Faults: reply.Faults, Tell: reply.Tell}
		}
	}
	refusal := &Error{Message: fmt.Sprintf("%s answered %d %s", t.base, status, http.StatusText(status))}
	switch {
	case status >= http.StatusInternalServerError:
		refusal.Code = CodeUnavailable
	case status == http.StatusTooManyRequests:
		refusal.Code = CodeRateLimited
	case status == http.StatusRequestEntityTooLarge:
		refusal.Code = CodeLimitExceeded
	}
	return refusal
}

// unreachable explains a request that got no answer.
func (t transport) unreachable(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &UnreachableError{URL: t.base.String(), Cause: cause}
}
