package transport

import (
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
}

// prepare returns a gqlerror.List when the executor refuses the request.
func (h *Handler) prepare(ctx context.Context, params *graphql.RawParams) (_ operation, err error) {
	defer recoverInto(&err)
	params.Headers = nil // A request's JSON could set them.
	request, errs := h.config.Executor.CreateOperationContext(graphql.StartOperationTrace(ctx), params)
	if len(errs) > 0 {
		return operation{}, errs
	}
	return operation{h.config.Executor, request}, nil
}

func (o operation) kind() ast.Operation { return o.request.Operation.Operation }

// start begins the operation. A subscription is in place by the time that it returns; a
// query or mutation runs when its first result is asked for.
func (o operation) start(ctx context.Context) (_ *results, err error) {
	defer recoverInto(&err)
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
	line, err := json.Marshal(event)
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
	return json.Marshal(response)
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
