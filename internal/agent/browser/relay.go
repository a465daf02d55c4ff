package browser

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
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
	write := request{method: paused.Request.Method, url: paused.Request.URL, isDocument: paused.ResourceType == network.ResourceTypeDocument, abandon: abandon}
	if !t.traffic.admitWrite(id, paused.NetworkID, write, bodyOf(paused.Request)) {
		t.fail(paused)
		return
	}
	answer, err := t.sendOnce(ctx, id, paused.Request)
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

func bodyOf(held *network.Request) string {
	var body strings.Builder
	for _, part := range held.PostDataEntries {
		body.Write(part.Bytes)
	}
	return body.String()
}

// sendOnce counts a stream of events that outlasts patience as the write's answer, and goes on reading it.
func (t *tab) sendOnce(ctx context.Context, id network.RequestID, held *network.Request) (answer fetch.FulfillRequestParams, err error) {
	missing := func(part *network.PostDataEntry) bool { return part.Bytes == nil }
	if (held.HasPostData && len(held.PostDataEntries) == 0) || slices.ContainsFunc(held.PostDataEntries, missing) {
		return answer, errors.New("the body is streamed, and cannot be relayed")
	}
	request, err := http.NewRequestWithContext(ctx, held.Method, held.URL, strings.NewReader(bodyOf(held)))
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
	response, err := (&http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, ResponseHeaderTimeout: t.writeTimeout}).RoundTrip(request)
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
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); isStream(kind) {
		defer time.AfterFunc(t.traffic.patience, func() { t.traffic.answered(id, int64(response.StatusCode)) }).Stop()
	}
	answer.Body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxRelayedBytes))
	return answer, err
}
