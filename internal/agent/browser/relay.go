package browser

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// maxRelayedBytes bounds the answer to a write, which is held whole in memory.
const maxRelayedBytes = 32 << 20

func writes(method string) bool {
	return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
}

// relay sends a write on Chromium's behalf, and hands it the answer. Left to itself, Chromium
// sends a request again when a connection that it had used before is cut, even a payment.
// Every write comes here, also those of frames and workers, which the tab does not report.
func (t *tab) relay(paused *fetch.EventRequestPaused) {
	ctx, abandon := context.WithCancel(t.ctx)
	defer abandon()
	id := network.RequestID(paused.RequestID)
	if !t.traffic.admitWrite(id, request{method: paused.Request.Method, url: paused.Request.URL, abandon: abandon}) {
		t.fail(paused)
		return
	}
	answer, err := sendOnce(ctx, paused.Request, t.writeTimeout)
	if err != nil {
		t.traffic.failed(id, err.Error(), false)
		t.fail(paused)
		return
	}
	defer t.traffic.answered(id, answer.ResponseCode)
	answer.RequestID = paused.RequestID
	if _, err := chromedp.CallBrowser(t.ctx, fetch.FulfillRequest, answer); err != nil {
		t.fail(paused)
	}
}

func sendOnce(ctx context.Context, held *network.Request, timeout time.Duration) (answer fetch.FulfillRequestParams, err error) {
	missing := func(part *network.PostDataEntry) bool { return part.Bytes == nil }
	if (held.HasPostData && len(held.PostDataEntries) == 0) || slices.ContainsFunc(held.PostDataEntries, missing) {
		return answer, errors.New("the body is streamed, and cannot be relayed")
	}
	var body bytes.Buffer
	for _, part := range held.PostDataEntries {
		body.Write(part.Bytes)
	}
	request, err := http.NewRequestWithContext(ctx, held.Method, held.URL, &body)
	if err != nil {
		return answer, err
	}
	for name, value := range held.Headers {
		if text, ok := value.(string); ok {
			request.Header.Set(name, text)
		}
	}
	request.Header.Del("Accept-Encoding") // The transport asks for what it can decode.

	// A transport follows no redirect, and repeats nothing on a connection that is new.
	response, err := (&http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, ResponseHeaderTimeout: timeout}).RoundTrip(request)
	if err != nil {
		return answer, err
	}
	defer func() { _ = response.Body.Close() }()
	answer.ResponseCode = int64(response.StatusCode)
	for name, values := range response.Header {
		for _, value := range values {
			answer.ResponseHeaders = append(answer.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	answer.Body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxRelayedBytes))
	return answer, err
}
