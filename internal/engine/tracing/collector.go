package tracing

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

const (
	variablePrefix = "OTEL_EXPORTER_OTLP_"
	protocol       = "http/protobuf"
	maxAnswerBytes = 64 << 10
)

// collector posts spans as OTLP over HTTP. It stands in for the SDK's own client, which links all of gRPC.
type collector struct {
	url     string
	header  http.Header
	client  *http.Client
	logger  *slog.Logger
	failing atomic.Bool
}

// findCollector returns nil if traces are off. Its errors quote no value, since one may hold a key.
func findCollector(getenv func(name string) string, logger *slog.Logger) (*collector, error) {
	setting := func(name string) (variable, value string) {
		if variable = variablePrefix + "TRACES_" + name; getenv(variable) == "" {
			variable = variablePrefix + name
		}
		return variable, strings.TrimSpace(getenv(variable))
	}
	variable, endpoint := setting("ENDPOINT")
	if endpoint == "" || strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") || strings.EqualFold(getenv("OTEL_TRACES_EXPORTER"), "none") {
		return nil, nil
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, fmt.Errorf("%s must be a URL such as http://localhost:4318", variable)
	}
	if variable == variablePrefix+"ENDPOINT" {
		address = address.JoinPath("v1/traces")
	}
	if variable, asked := setting("PROTOCOL"); !strings.EqualFold(cmp.Or(asked, protocol), protocol) {
		return nil, fmt.Errorf("%s must be %s; use the collector's HTTP port, which is usually 4318", variable, protocol)
	}
	variable, pairs := setting("HEADERS")
	header, ok := parseHeader(pairs)
	if !ok {
		return nil, fmt.Errorf("%s must be NAME=VALUE pairs with commas between them, and each value percent-encoded", variable)
	}
	header.Set("Content-Type", "application/x-protobuf")
	return &collector{url: address.String(), header: header, logger: logger, client: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment},
		// The headers go to the address that they were given for, and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func parseHeader(pairs string) (http.Header, bool) {
	header := http.Header{}
	for pair := range strings.FieldsFuncSeq(pairs, func(r rune) bool { return r == ',' }) {
		name, encoded, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(encoded)
		if name = strings.TrimSpace(name); !found || name == "" || err != nil {
			return nil, false
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, true
}

// Start implements otlptrace.Client.
func (*collector) Start(context.Context) error { return nil }

// Stop implements otlptrace.Client.
func (c *collector) Stop(context.Context) error {
	c.client.CloseIdleConnections()
	return nil
}

// UploadTraces implements otlptrace.Client. It drops what the collector does not take, and logs
// the start and the end of that itself: the SDK would print each error outside the log.
func (c *collector) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	err := c.post(ctx, spans)
	switch wasFailing := c.failing.Swap(err != nil); {
	case err != nil && !wasFailing:
		c.logger.WarnContext(ctx, "cannot send traces, so they are dropped", "error", err)
	case err == nil && wasFailing:
		c.logger.InfoContext(ctx, "can send traces again")
	}
	return nil
}

func (c *collector) post(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	// TracesData is encoded as the export request is, whose own package imports gRPC.
	body, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: spans})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	response, err := c.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // The outer error quotes the URL.
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes) // So that the connection can be used again.
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the collector answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
