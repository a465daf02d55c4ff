package transport

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// operation is a request that has been parsed, validated and admitted. Its methods turn
// the executor's panics into errors.
type operation struct {
	executor graphql.GraphExecutor
	request  *graphql.OperationContext
	// forget gives back the room that the parsed request takes. It may be called more than once.
	forget func()
	// keep takes the room for it again, for as long as a subscription lasts.
	keep func(ctx context.Context) error
}

// decoder reads the text of a request.
type decoder func(text []byte) (*graphql.RawParams, error)

// unreadError is the fault of a request that did not get as far as the executor.
type unreadError struct{ error }

func (e unreadError) Unwrap() error { return e.error }

// admit decodes and prepares a request once there is room for it. Whatever it returns, the caller must call forget.
func (h *Handler) admit(ctx context.Context, text []byte, decode decoder) (op operation, err error) {
	weight := weigh(text)
	forget, busy := h.config.Allowance.Parse(ctx, weight, func() {
		var params *graphql.RawParams
		if params, err = decode(text); err != nil {
			err = unreadError{err}
			return
		}
		op, err = h.prepare(ctx, params)
	})
	if busy != nil {
		return operation{forget: func() {}}, unreadError{busy}
	}
	op.forget, op.keep = forget, func(ctx context.Context) error { return h.config.Allowance.Subscribe(ctx, weight) }
	return op, err
}

// prepare returns a gqlerror.List when the executor refuses the request.
func (h *Handler) prepare(ctx context.Context, params *graphql.RawParams) (_ operation, err error) {
	defer recoverInto(&err)
	params.Headers = nil // A request's JSON could set them.
	request, errs := h.config.Executor.CreateOperationContext(graphql.StartOperationTrace(ctx), params)
	if len(errs) > 0 {
		return operation{}, errs
	}
	return operation{executor: h.config.Executor, request: request}, nil
}

func (o operation) kind() ast.Operation { return o.request.Operation.Operation }

// start begins the operation. A subscription is in place by the time that it returns; a
// query or mutation runs when its first result is asked for.
func (o operation) start(ctx context.Context) (_ *results, err error) {
	defer recoverInto(&err)
	if o.kind() == ast.Subscription {
		defer o.forget()
		if err := o.keep(ctx); err != nil {
			return nil, err
		}
	}
	handler, ctx := o.executor.DispatchOperation(ctx, o.request)
	return &results{
		pull:    func() *graphql.Response { return handler(ctx) },
		endless: o.kind() == ast.Subscription,
	}, nil
}

// encoded is a whole response as one line of JSON. It travels as an extension, under encodedKey.
type encoded []byte

const encodedKey = "encoded"

// Encode returns a stand-in for an event of a subscription, which is sent with no further work.
// An executor may give one stand-in to any number of subscriptions.
func Encode(event *graphql.Response) *graphql.Response {
	line, err := encode(event)
	if err != nil {
		return event // Whoever sends it meets the same error, and reports it.
	}
	return &graphql.Response{Extensions: map[string]any{encodedKey: encoded(line)}}
}

// results are the responses of a running operation.
type results struct {
	pull func() *graphql.Response
	// endless means that only the executor knows which response is the last.
	endless bool
	done    bool
}

// next waits for a response and returns it as one line of JSON, or nil when there are no
// more. A response with errors and no data is the operation's failure, a gqlerror.List.
func (r *results) next() (_ []byte, err error) {
	defer recoverInto(&err)
	if r.done {
		return nil, nil
	}
	response := r.pull()
	if response == nil {
		r.done = true
		return nil, nil
	}
	if line, ok := response.Extensions[encodedKey].(encoded); ok {
		return line, nil
	}
	if len(response.Data) == 0 && len(response.Errors) > 0 {
		return nil, response.Errors
	}
	r.done = !r.endless && (response.HasNext == nil || !*response.HasNext)
	return encode(response)
}

// encode copies a response's data once, and makes it no longer. [json.Marshal] would copy it
// several times, and write six bytes for each angle bracket.
func encode(response *graphql.Response) ([]byte, error) {
	rest := *response
	rest.Data = nil
	frame, err := json.Marshal(rest)
	if err != nil || response.Data == nil {
		return frame, err
	}
	// Any text has its quotes escaped, and no extension has this name.
	const name, null = `"data":`, "null"
	at := bytes.LastIndex(frame, []byte(name+null)) + len(name)
	line := bytes.NewBuffer(append(make([]byte, 0, len(frame)+len(response.Data)), frame[:at]...))
	err = json.Compact(line, response.Data)
	line.Write(frame[at+len(null):])
	return line.Bytes(), err
}

// forward sends every response in turn, and returns nil or the operation's failure. Once
// ctx has ended it sends nothing, for a response cut short would look like a whole event
// with errors, and the client would resume after it.
func (r *results) forward(ctx context.Context, send func(response []byte)) error {
	for {
		response, err := r.next()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if response == nil {
			return err
		}
		send(response)
	}
}
