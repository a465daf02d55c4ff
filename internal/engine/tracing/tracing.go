// Package tracing sends OpenTelemetry traces of requests, jobs and model calls.
//
// A span holds names, codes, IDs and counts. It never holds what a user, a worker or a model
// wrote, nor an error's message, which may quote them.
//
// A request's span is named by its route, and the others "query NAME", "mutation NAME", "job KIND" and
// "chat PROVIDER/MODEL". Each job starts a trace. Probes, /metrics, WebSockets and subscriptions have no span.
package tracing

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const (
	scope        = "github.com/andon/andon"
	flushTimeout = 5 * time.Second
)

// Tracer is one replica's. A nil Tracer is off: it hands back whatever it is asked to wrap.
// It is never made the global one, through which providers' SDKs would trace prompts.
type Tracer struct {
	provider *sdktrace.TracerProvider
	spans    trace.Tracer
}

// Open returns a tracer, or nil unless OpenTelemetry's standard variables name a collector.
func Open(ctx context.Context, getenv func(name string) string, logger *slog.Logger) (*Tracer, error) {
	collector, err := findCollector(getenv, logger)
	if collector == nil {
		return nil, err
	}
	exporter, err := otlptrace.New(ctx, collector)
	if err != nil {
		return nil, err
	}
	// The provider puts the attributes of the environment beneath these, and OTEL_SERVICE_NAME belongs above.
	service, err := resource.Merge(resource.NewSchemaless(attribute.String("service.name", "andon")), resource.Environment())
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service), sdktrace.WithoutPanicRecording())
	return &Tracer{provider: provider, spans: provider.Tracer(scope)}, nil
}

// Close sends the spans that are left, if the collector takes them soon.
func (t *Tracer) Close() {
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	_ = t.provider.Shutdown(ctx) // A lost span is no failure of the server's.
}

// Job gives each run of a job a trace of its own.
func (t *Tracer) Job(name string, do func(ctx context.Context, subject string) error) func(ctx context.Context, subject string) error {
	if t == nil {
		return do
	}
	return func(ctx context.Context, subject string) error {
		ctx, span := t.spans.Start(ctx, "job "+name, trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(attribute.String("andon.job.subject", subject)))
		defer span.End()
		err := do(ctx, subject)
		if err != nil {
			fail(span, other)
		}
		return err
	}
}

// other is what the semantic conventions call a value that is not on a list.
const other = "_OTHER"

func fail(span trace.Span, kind string) {
	span.SetAttributes(attribute.String("error.type", kind))
	span.SetStatus(codes.Error, "")
}
