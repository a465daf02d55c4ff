package transport

import (
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	mediaJSON        = "application/json"
	mediaGraphQL     = "application/graphql-response+json"
	mediaEventStream = "text/event-stream"
)

// negotiate returns the offer that the request's Accept header likes best, the first
// named among equals, or "" if it accepts none. A wildcard, or no header, stands for
// application/json, which every client understands, and loses a tie to a named type.
func negotiate(r *http.Request, offers ...string) string {
	accept := strings.Join(r.Header.Values("Accept"), ",")
	if accept == "" {
		return mediaJSON
	}
	var best string
	var bestQuality, wildcardQuality float64
	for entry := range strings.SplitSeq(accept, ",") {
		switch name, quality := parseMediaRange(entry); {
		case name == "*/*" || name == "application/*":
			wildcardQuality = max(wildcardQuality, quality)
		case quality > bestQuality && slices.Contains(offers, name):
			best, bestQuality = name, quality
		}
	}
	if wildcardQuality > bestQuality {
		return mediaJSON
	}
	return best
}

// parseMediaRange gives a malformed entry the quality 0, which accepts nothing.
func parseMediaRange(entry string) (name string, quality float64) {
	name, params, err := mime.ParseMediaType(entry)
	if err != nil {
		return "", 0
	}
	if quality, err = strconv.ParseFloat(cmp.Or(params["q"], "1"), 64); err != nil {
		return "", 0
	}
	return name, quality
}

// replyType is the media type of an answer that is not a stream.
func replyType(r *http.Request) string {
	return cmp.Or(negotiate(r, mediaGraphQL, mediaJSON), mediaJSON)
}

// checkContentType admits only JSON, which a form on another site cannot send.
func checkContentType(r *http.Request) error {
	name, params, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil || name != mediaJSON || !strings.EqualFold(cmp.Or(params["charset"], "utf-8"), "utf-8") {
		return withStatus(http.StatusUnsupportedMediaType, "send the request in UTF-8 with Content-Type: %s", mediaJSON)
	}
	return nil
}

func writeHeader(w http.ResponseWriter, mediaType string, status int) {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
}

func reply(w http.ResponseWriter, mediaType string, status int, body []byte) {
	writeHeader(w, mediaType, status)
	_, _ = w.Write(body) // A client that has gone cannot be told so.
}
