package llm

import "context"

// ScriptedModel is the one model of a [Scripted] catalog. It costs nothing.
const ScriptedModel = scriptedProvider + "/model"

const scriptedProvider = "scripted"

// Scripted returns a catalog that reaches no network: script answers each call to
// [ScriptedModel], and its reply is then handled as a provider's would be.
func Scripted(script func(ctx context.Context, request Request) Reply) *Catalog {
	e := newEndpoint(scriptedProvider, Provider{API: OpenAIChat, BaseURL: "http://scripted.invalid"}, nil, nil, nil)
	e.ask = func(ctx context.Context, x *exchange, request Request, reply *Reply) *Failure {
		*reply = script(ctx, request)
		x.connected.Store(reply.Failure == nil)
		return reply.Failure
	}
	return &Catalog{
		endpoints: map[string]*endpoint{scriptedProvider: e},
		listed:    []string{scriptedProvider},
		specs:     map[string]Spec{ScriptedModel: {Price: &Price{}}},
	}
}
