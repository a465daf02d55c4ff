package tracing

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/andon/andon/internal/llm"
)

// CallModel is [llm.Catalog.Call] on a run's behalf, in a span if the request or job of ctx is being traced.
func CallModel(ctx context.Context, catalog *llm.Catalog, runID string, request llm.Request) llm.Reply {
	parent := trace.SpanFromContext(ctx)
	if !parent.IsRecording() {
		return catalog.Call(ctx, request)
	}
	_, span := parent.TracerProvider().Tracer(scope).Start(ctx, "chat "+request.Model, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "chat"), attribute.String("gen_ai.request.model", request.Model),
		attribute.String("andon.run.id", runID), attribute.String("andon.model.role", request.SchemaName)))
	defer span.End()

	// A provider's SDK would pass on whatever trace it found.
	reply := catalog.Call(trace.ContextWithSpanContext(ctx, trace.SpanContext{}), request)
	if tokens := reply.Usage.InputTokens; tokens != nil {
		span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", *tokens))
	}
	if tokens := reply.Usage.OutputTokens; tokens != nil {
		span.SetAttributes(attribute.Int64("gen_ai.usage.output_tokens", *tokens))
	}
	if reply.Kind == llm.Failed {
		fail(span, string(reply.Failure.Class))
	}
	return reply
}
