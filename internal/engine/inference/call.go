package inference

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/engine/tracing"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/recovery"
)

// echoedBytes is how much of a flawed reply its repair shows the model.
const echoedBytes = 1000

// result is what came of one call.
type result struct {
	reply llm.Reply
	// flaw is what is wrong with the shape of its output.
	flaw string
	// stop is why it was never made.
	stop *recovery.Reason
}

// prepared is an input as it was fitted to one model.
type prepared struct {
	llm.Request
	spec   llm.Spec
	cuts   []string
	tokens int
}

func (s *Service) prepare(q Question, name string, flawed *result) prepared {
	var followUp []llm.Message
	extra := 0
	if flawed != nil {
		echo := "(nothing)"
		if text := strings.TrimSpace(flawed.reply.Text); text != "" {
			echo = plaintext.Head(text, echoedBytes)
		}
		followUp = []llm.Message{{Role: llm.Assistant, Text: echo}, {Role: llm.User, Text: prompt.Repair(flawed.flaw)}}
		extra = prompt.Tokens(followUp[0].Text, followUp[1].Text)
	}
	spec := s.Catalog.Spec(name)
	fitted := q.Prompt.Fit(spec.MaxInputTokens - extra)
	return prepared{spec: spec, cuts: fitted.Cuts, tokens: fitted.Tokens + extra, Request: llm.Request{
		Model: name, System: fitted.System, Messages: append([]llm.Message{{Role: llm.User, Text: fitted.Brief}}, followUp...),
		SchemaName: q.Prompt.Role.Name, Schema: q.Prompt.Schema.JSON(),
	}}
}

// call asks one model once, or asks it to repair a flawed result.
func (s *Service) call(ctx context.Context, q Question, name string, flawed *result) (result, error) {
	input := s.prepare(q, name, flawed)
	release, err := s.admit(ctx, input)
	failure, unsendable := errors.AsType[*llm.Failure](err)
	if err != nil && !unsendable {
		return result{}, err
	}
	defer release()

	record, stop, err := s.begin(ctx, q, input, !unsendable)
	if stop != nil || err != nil {
		return result{stop: stop}, err
	}
	made := result{reply: llm.Reply{Kind: llm.Failed, Failure: failure, Unbilled: true}}
	if !unsendable {
		input.MaxOutputTokens = record.reservation.OutputTokens
		made.reply = tracing.CallModel(ctx, s.Catalog, q.RunID, input.Request)
	}
	made.read(q, s.secretsFor(q))
	// What was spent is recorded even if the caller has given up.
	return made, errors.Join(s.end(context.WithoutCancel(ctx), q, record, made), ctx.Err())
}

// read gives an output to the question, and leaves the result with no secrets in it.
func (r *result) read(q Question, secrets *secret.Masker) {
	mask := func(text string) string { return string(secrets.JSON(json.RawMessage(text))) }
	if r.reply.Kind == llm.Output {
		output := r.reply.Text
		if q.Secrets == nil {
			output = mask(output)
		}
		if err := q.Read(output); err != nil {
			r.flaw = secrets.Text(err.Error())
		}
	}
	r.reply.Text, r.reply.Reasoning = mask(r.reply.Text), secrets.Text(r.reply.Reasoning)
	if failure := r.reply.Failure; failure != nil {
		failure.Message = secrets.Text(failure.Message)
	}
}

// admit waits for the provider to have room. It returns a *llm.Failure for an input that must not be sent.
func (s *Service) admit(ctx context.Context, input prepared) (release func(), err error) {
	if input.tokens > input.spec.MaxInputTokens {
		message := fmt.Sprintf("the brief cannot be cut below about %d tokens, and maxInputTokens is %d", input.tokens, input.spec.MaxInputTokens)
		return func() {}, &llm.Failure{Class: llm.Capability, Message: message}
	}
	if release, err = s.Catalog.Acquire(ctx, input.Model); err != nil {
		return func() {}, err
	}
	return release, nil
}
