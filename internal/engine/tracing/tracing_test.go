package tracing_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/andon/andon/client"
	"github.com/andon/andon/graph"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/tracing"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	"github.com/andon/andon/internal/storage/allowance"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// secret is in everything that a user, a worker or a provider says here.
const secret = "hunter2"

const shop = `
format: 1
name: shop
model: [stand-in/down, stand-in/big]
agents: {lead: {instructions: Say ` + secret + `.}}
workflows:
  docs:
    supervisor: {agent: lead}
    intakes: [write]
    stations:
      write: {queue: writer, next: done}
`

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

// collector keeps what it is sent, and answers with one status.
type collector struct {
	*httptest.Server
	mu       sync.Mutex
	request  *http.Request
	received []byte
}

func startCollector(t *testing.T, status int) *collector {
	t.Helper()
	c := &collector{}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.request, c.received = r, append(c.received, body...) // Messages that are joined decode as their union.
		w.WriteHeader(status)
	}))
	t.Cleanup(c.Close)
	return c
}

// spans closes the collector, and returns the last span of each name.
func (c *collector) spans(t *testing.T) map[string]*tracepb.Span {
	t.Helper()
	c.Close()
	var data tracepb.TracesData
	require.NoError(t, proto.Unmarshal(c.received, &data))
	spans := map[string]*tracepb.Span{}
	for _, batch := range data.GetResourceSpans() {
		require.Equal(t, "andon", batch.GetResource().GetAttributes()[0].GetValue().GetStringValue())
		for _, span := range batch.GetScopeSpans()[0].GetSpans() {
			spans[span.GetName()] = span
		}
	}
	return spans
}

func attributes(span *tracepb.Span) map[string]string {
	all := map[string]string{}
	for _, pair := range span.GetAttributes() {
		if all[pair.GetKey()] = pair.GetValue().GetStringValue(); all[pair.GetKey()] == "" {
			all[pair.GetKey()] = fmt.Sprint(pair.GetValue().GetIntValue())
		}
	}
	return all
}

const callersTrace, callersSpan = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"

func send(t *testing.T, server *Server, route, body string) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	Send(t, method, server.URL+path, body, http.Header{
		"Authorization": {"Bearer " + server.OwnerToken},
		"Content-Type":  {"application/json"},
		"Traceparent":   {"00-" + callersTrace + "-" + callersSpan + "-01"},
	})
}

func TestRequestsJobsAndModelCallsAreTracedWithoutTheirText(t *testing.T) {
	t.Parallel()
	c, provider := startCollector(t, http.StatusOK), llmtest.Start(t, llm.Anthropic)
	provider.Reply(
		llmtest.Status(http.StatusServiceUnavailable, `{"error":{"message":"`+secret+`"}}`),
		llmtest.Output(`{"action":"RETRY","destination":null,"guidance":"`+secret+`","reason":"`+secret+`"}`))
	w := NewWorld(t, SQLite, shop, WithModel(provider.Provider()), func(d *Deployment) {
		d.Config.Getenv = environment{"OTEL_EXPORTER_OTLP_ENDPOINT": c.URL + "/otlp/", "OTEL_EXPORTER_OTLP_HEADERS": "api-key=a%20b+c, team = ops"}.get
	})
	cursor := Must(w.FeedCursor(t.Context()))(t)
	w.Place(secret + " docs/write")
	w.Claim("writer").Fail(strings.ToUpper(secret))
	for _, err := range w.Watch(t.Context(), client.WatchOptions{After: cursor}) {
		require.NoError(t, err, "a WebSocket works as it does untraced")
		break
	}
	send(t, w.Server, "POST /api/v1/owner/runs/"+secret+"/clarify?"+secret, `{"message": "`+secret+`"}`)
	send(t, w.Server, secret+" /"+secret, "")
	send(t, w.Server, "GET /readyz", "")
	w.Server.Stop()

	spans := c.spans(t)
	require.Equal(t, "/otlp/v1/traces", c.request.URL.Path)
	require.Subset(t, c.request.Header, http.Header{"Api-Key": {"a b+c"}, "Team": {"ops"}, "Content-Type": {"application/x-protobuf"}})
	require.NotContains(t, strings.ToLower(string(c.received)), secret)
	require.NotContains(t, string(c.received), w.Server.OwnerToken)
	require.NotContains(t, spans, "GET /readyz")

	rest := spans["POST /api/v1/owner/runs/{id}/clarify"]
	require.Equal(t, callersTrace, hex.EncodeToString(rest.GetTraceId()))
	require.Equal(t, callersSpan, hex.EncodeToString(rest.GetParentSpanId()))
	require.Equal(t, "404", attributes(rest)["http.response.status_code"])

	failed, answered := spans["chat stand-in/down"], spans["chat stand-in/big"]
	require.Equal(t, tracepb.Status_STATUS_CODE_ERROR, failed.GetStatus().GetCode())
	require.Equal(t, "100", attributes(answered)["gen_ai.usage.input_tokens"])
	require.Equal(t, spans["job decide"].GetSpanId(), answered.GetParentSpanId())
	require.Empty(t, provider.Calls()[0].Header.Get("Traceparent"))
}

func TestAnOperationIsTracedByItsNameAndItsErrorsCode(t *testing.T) {
	t.Parallel()
	c := startCollector(t, http.StatusOK)
	tracer := Must(tracing.Open(t.Context(), environment{"OTEL_EXPORTER_OTLP_ENDPOINT": c.URL}.get, slog.Default()))(t)
	executor := tracer.Operations(graph.NewExecutor(Start(t, SQLite).Engine(), graph.Limits{QueryDepth: 5, JSONDepth: 5, QueryTokens: 100, QueryCost: 100},
		allowance.New(allowance.Config{OperationBytes: 1 << 20, OperationTime: time.Minute, Identify: graph.Identify})))
	body := `{"query": "mutation Pause { workOrderPause(input: {workOrderId: \"` + secret + `\"}) { __typename } }"}`
	tracer.Requests(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { transport.POST{}.Do(w, r, executor) })).
		ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(graphql.StartOperationTrace(access.AsSystem(t.Context())), http.MethodPost, "/", strings.NewReader(body)))
	tracer.Close()

	spans := c.spans(t)
	require.Equal(t, "NOT_FOUND", attributes(spans["mutation Pause"])["error.type"])
	require.Equal(t, spans["POST"].GetSpanId(), spans["mutation Pause"].GetParentSpanId())
	require.NotContains(t, string(c.received), secret)
}

func TestACollectorThatFailsCostsOnlyItsTraces(t *testing.T) {
	t.Parallel()
	c, d, log := startCollector(t, http.StatusServiceUnavailable), Deploy(t, SQLite), &testenv.Log{}
	d.Config.Getenv = environment{"OTEL_EXPORTER_OTLP_ENDPOINT": "unused", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": c.URL + "/exact?key=" + secret}.get
	d.Config.Logger = slog.New(slog.NewTextHandler(log, nil))
	server := d.Start(t)
	Must(Must(client.New(server.URL, server.OwnerToken))(t).Me(t.Context()))(t)
	server.Stop()

	require.Contains(t, c.spans(t), "POST /graphql")
	require.Equal(t, "/exact", c.request.URL.Path)
	require.Regexp(t, "cannot send traces.*answered 503", log.String())
	require.NotContains(t, log.String(), secret)
}

func TestTracesAreOffUnlessACollectorIsNamed(t *testing.T) {
	t.Parallel()
	endpoint := startCollector(t, http.StatusOK).URL
	for _, env := range []environment{
		{},
		{"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"},
		{"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_SDK_DISABLED": "TRUE"},
		{"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_TRACES_EXPORTER": "none"},
	} {
		off, routes := Must(tracing.Open(t.Context(), env.get, nil))(t), http.NewServeMux()
		require.Same(t, routes, off.Requests(routes), "nothing stands in a request's way with %v", env)
	}
}

func TestAFaultyVariableIsNamedAndNotQuoted(t *testing.T) {
	t.Parallel()
	endpoint := startCollector(t, http.StatusOK).URL
	for variable, value := range map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT":        secret + ":4318",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "http://" + secret + " 4318",
		"OTEL_EXPORTER_OTLP_PROTOCOL":        "grpc",
		"OTEL_EXPORTER_OTLP_TRACES_HEADERS":  "Authorization: " + secret,
	} {
		env := environment{"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint}
		env[variable] = value
		_, err := tracing.Open(t.Context(), env.get, nil)
		require.ErrorContains(t, err, variable+" must be")
		require.NotContains(t, err.Error(), secret)
	}
}
