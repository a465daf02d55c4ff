package tracing

import (
	"context"
	"fmt"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

// maxNameBytes cuts an operation's name, which its caller chooses. The grammar keeps it to ASCII.
const maxNameBytes = 80

// Operations traces each query and mutation that an executor has admitted.
func (t *Tracer) Operations(executor graphql.GraphExecutor) graphql.GraphExecutor {
	if t == nil {
		return executor
	}
	return tracedExecutor{executor, t.spans}
}

type tracedExecutor struct {
	graphql.GraphExecutor
	spans trace.Tracer
}

func (e tracedExecutor) DispatchOperation(ctx context.Context, request *graphql.OperationContext) (graphql.ResponseHandler, context.Context) {
	kind, name := request.Operation.Operation, request.Operation.Name
	if kind == ast.Subscription {
		return e.GraphExecutor.DispatchOperation(ctx, request)
	}
	name = name[:min(len(name), maxNameBytes)]
	ctx, span := e.spans.Start(ctx, strings.TrimSpace(string(kind)+" "+name), trace.WithAttributes(
		attribute.String("graphql.operation.type", string(kind)), attribute.String("graphql.operation.name", name)))
	respond, ctx := e.GraphExecutor.DispatchOperation(ctx, request)
	return func(ctx context.Context) *graphql.Response {
		defer span.End()
		response := respond(ctx)
		if response != nil && len(response.Errors) > 0 {
			fail(span, fmt.Sprint(response.Errors[0].Extensions["code"]))
		}
		return response
	}, ctx
}
