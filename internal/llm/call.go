package llm

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/andon/andon/internal/base/plaintext"
)

// Bounds, in bytes, on what a provider can put on the record beside its output.
const (
	maxNameBytes      = 256
	maxMessageBytes   = 800
	maxRefusalBytes   = 4 << 10
	maxReasoningBytes = 16 << 10
)

// Call sends at most one HTTP request. It never panics, retries or follows a redirect:
// whatever goes wrong is a reply of the kind [Failed].
func (c *Catalog) Call(ctx context.Context, request Request) Reply {
	spec := c.Spec(request.Model)
	e, name, err := lookup(c.endpoints, request.Model)
	if err != nil {
		return Reply{Kind: Failed, Failure: failf(Misconfigured, "%v", err), Unbilled: true}
	}
	request.Model = name
	if request.MaxOutputTokens <= 0 {
		request.MaxOutputTokens = spec.MaxOutputTokens
	}

	var reply Reply
	started := time.Now()
	if reply.Failure = e.call(ctx, request, &reply); reply.Failure != nil {
		reply.Kind, reply.Text = Failed, ""
	}
	reply.Latency = time.Since(started)
	reply.Usage.Cost = spec.Price.Cost(reply.Usage)
	reply.Settings = Settings{API: e.API, Model: cmp.Or(reply.Settings.Model, name), Stream: e.Stream, MaxOutputTokens: request.MaxOutputTokens}
	e.sanitize(&reply)
	return reply
}

func (e *endpoint) call(ctx context.Context, request Request, reply *Reply) *Failure {
	reply.Unbilled = true
	if e.unusable != nil {
		return failf(Misconfigured, "%v", e.unusable)
	}
	if err := request.check(); err != nil {
		return failf(Capability, "%v", err)
	}
	x := &exchange{endpoint: e}
	failure := x.run(ctx, func(ctx context.Context) *Failure { return e.ask(ctx, x, request, reply) })
	reply.Unbilled = x.errorStatus || !x.connected.Load()
	if failure == nil && reply.Kind == Output {
		failure = keepFinalAnswer(reply)
	}
	return e.describe(failure)
}

func askProvider(ctx context.Context, x *exchange, request Request, reply *Reply) *Failure {
	response, err := x.sdks.Send(ctx, x.target(), request) //nolint:bodyclose // exchange.run closes it.
	if err != nil {
		return x.sendFailure(ctx, err)
	}
	return x.read(ctx, response, reply)
}

// describe words a failure for the record: whose it is, what the provider said, and the remedy.
func (e *endpoint) describe(failure *Failure) *Failure {
	if failure == nil {
		return nil
	}
	message := fmt.Sprintf("the provider %q %s", e.name, failure.Message)
	if quoted := oneLine(e.secrets.redactAll(failure.quoted)); quoted != "" {
		message += ": " + plaintext.Abridge(quoted, maxMessageBytes)
	}
	if failure.remedy == checkKey && e.APIKeyEnv != "" {
		message += "; set " + e.APIKeyEnv + " to a valid key in Andon's environment"
	} else if failure.remedy != noRemedy {
		message += "; " + string(failure.remedy)
	}
	return &Failure{Class: failure.Class, Message: message}
}

// sanitize hides credentials before it clips, since half a key would no longer match.
func (e *endpoint) sanitize(reply *Reply) {
	reply.Text = storable(e.secrets.redact(reply.Text))
	if reply.Kind == Refusal {
		reply.Text = plaintext.Abridge(reply.Text, maxRefusalBytes)
	}
	reply.Reasoning = plaintext.Abridge(storable(e.secrets.redact(reply.Reasoning)), maxReasoningBytes)
	reply.ResponseID = plaintext.Abridge(oneLine(e.secrets.redact(reply.ResponseID)), maxNameBytes)
	reply.Settings.Model = plaintext.Abridge(oneLine(e.secrets.redact(reply.Settings.Model)), maxNameBytes)
}
