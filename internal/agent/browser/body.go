package browser

import (
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/network"
)

func isStream(mediaType string) bool {
	return mediaType == "text/event-stream" || mediaType == "application/x-ndjson"
}

// responded is told when an answer begins. A script may need all of it before it sends a write,
// so an action that may write goes on waiting for the body.
func (t *traffic) responded(id network.RequestID, response *network.Response) {
	r := t.answered(id, response.Status)
	defer t.lock()()
	awaited := r.wait == toTheEnd || r.wait == briefly && t.setOff(r)
	// Chromium never tells of the end of a body that may not be stored, unless the page reads it.
	if awaited && t.mayWrite && !r.isDocument && !isStream(response.MimeType) && !forbidsStoring(response.Headers) {
		t.unanswered[id] = r
	}
}

func forbidsStoring(headers network.Headers) bool {
	for name, value := range headers {
		if strings.EqualFold(name, "Cache-Control") && strings.Contains(strings.ToLower(fmt.Sprint(value)), "no-store") {
			return true
		}
	}
	return false
}

// finished is told when all of a body has arrived.
func (t *traffic) finished(id network.RequestID) {
	defer t.lock()()
	t.end(id)
}
