package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
)

// ScriptedModel is the one model of a [Scripted] catalog. It costs nothing.
const ScriptedModel = scriptedProvider + "/model"

const scriptedProvider = "scripted"

// Scripted returns a catalog that reaches no network: script answers each call to
// [ScriptedModel], and its reply is then handled as a provider's would be.
func Scripted(script func(ctx context.Context, request Request) Reply) *Catalog {
	e := newEndpoint(scriptedProvider, Provider{API: OpenAIChat, BaseURL: "http://scripted.invalid"}, nil, nil)
	e.format = scriptedFormat{script: script}
	return &Catalog{
		endpoints: map[string]*endpoint{scriptedProvider: e},
		listed:    []string{scriptedProvider},
		specs:     map[string]Spec{ScriptedModel: {Price: &Price{}}},
	}
}

// scriptedFormat passes a [Reply] as its own JSON. It never streams.
type scriptedFormat struct {
	chatFormat
	script func(ctx context.Context, request Request) Reply
}

func (f scriptedFormat) send(ctx context.Context, x *exchange, request Request) (*http.Response, error) {
	reply := f.script(ctx, request)
	if reply.Failure != nil {
		return nil, reply.Failure
	}
	x.connected.Store(true)
	body, err := json.Marshal(reply)
	return respondWith(body), err
}

func (scriptedFormat) list(context.Context, *exchange) (*http.Response, error) {
	return respondWith([]byte(`{"object": "list"}`)), nil
}

func (scriptedFormat) readWhole(body []byte, reply *Reply) *Failure {
	if json.Unmarshal(body, reply) != nil {
		return junk(body)
	}
	return nil
}

func respondWith(body []byte) *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}
}
