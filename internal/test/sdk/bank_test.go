package sdk_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// bank is what a gated tool acts on. It pays whatever it is asked, however often.
type bank struct {
	*monitor
	url string
	// moods say how it answers for an invoice, where that is not with a reference.
	moods map[string]string
	// jobs are what a worker's handler is told to do, by the card's title.
	jobs map[string]job
	paid []string
	// held counts the requests that wait to be released.
	held     int
	released bool
}

// job is described in sdk/scenarios/README.md.
type job struct {
	Log       string            `json:"log,omitempty"`
	Usage     map[string]any    `json:"usage,omitempty"`
	Call      *toolCall         `json:"call,omitempty"`
	Hold      bool              `json:"hold,omitempty"`
	Fail      map[string]string `json:"fail,omitempty"`
	Throw     string            `json:"throw,omitempty"`
	Artifacts map[string]any    `json:"artifacts,omitempty"`
}

type toolCall struct {
	Action    string  `json:"action,omitempty"`
	Arguments invoice `json:"arguments,omitzero"`
}

type invoice struct {
	Invoice string `json:"invoice"`
	Amount  int    `json:"amount"`
}

func startBank(t *testing.T, m *monitor) *bank {
	t.Helper()
	b, mux := &bank{monitor: m, jobs: map[string]job{}}, http.NewServeMux()
	mux.HandleFunc("POST /pay", b.pay)
	mux.HandleFunc("POST /refunds", b.pay)
	mux.HandleFunc("POST /hold", func(_ http.ResponseWriter, r *http.Request) {
		bodyOf(r)
		b.hold(r)
	})
	mux.HandleFunc("POST /job", func(w http.ResponseWriter, r *http.Request) {
		var next job
		title := bodyOf(r).Get("title").Str
		b.update(func() { next = b.jobs[title] })
		writeJSON(w, next)
	})
	b.url = serve(t, mux)
	return b
}

// bodyOf reads a request to its end, after which the server notices a client that leaves.
func bodyOf(r *http.Request) gjson.Result {
	body, _ := io.ReadAll(r.Body)
	return gjson.ParseBytes(body)
}

func writeJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func (b *bank) pay(w http.ResponseWriter, r *http.Request) {
	asked, mood := bodyOf(r), ""
	name := cmp.Or(asked.Get("invoice").Str, asked.Get("order").Str)
	b.update(func() {
		if mood = b.moods[name]; mood != "refuses" {
			b.paid = append(b.paid, name)
		}
	})
	reference := "TX-" + name
	switch mood {
	case "refuses":
		http.Error(w, "There is no such account.", http.StatusUnprocessableEntity)
		return
	case "breaks":
		http.Error(w, "The bank broke down.", http.StatusInternalServerError)
		return
	case "babbles":
		w.WriteHeader(http.StatusNonAuthoritativeInfo)
	case "rambles":
		reference += strings.Repeat(" ", 3<<20)
	case "hangs":
		b.hold(r)
	}
	writeJSON(w, map[string]string{"reference": reference})
}

func (b *bank) hold(r *http.Request) {
	b.update(func() { b.held++ })
	b.await(r.Context().Done(), func() bool { return b.released })
	b.update(func() { b.held-- })
}
