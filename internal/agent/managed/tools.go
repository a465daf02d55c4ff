package managed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/browser"
	"github.com/andon/andon/internal/base/secret"
)

// observedLength is how many characters of a tool's answer the next observation holds.
const observedLength = 32_000

// toolset is what one run acts through.
type toolset struct {
	// browser may be nil.
	browser *browser.Browser
	servers []*server
	offered []client.Tool
	timeout time.Duration
	// answer is the text of the latest action's answer, if that was a server's.
	answer string
	// secrets are those that the run has met, oldest first. The server keeps none, so each request brings them.
	secrets []string
}

func (k *toolset) remember(secrets []string) {
	k.secrets = slices.DeleteFunc(k.secrets, func(known string) bool { return slices.Contains(secrets, known) })
	k.secrets = append(k.secrets, secrets...)
	k.secrets = k.secrets[max(0, len(k.secrets)-secret.MaxLearned):]
}

func openToolset(ctx context.Context, config Config) (*toolset, error) {
	k := &toolset{offered: []client.Tool{finishTool()}, timeout: config.Timeout}
	if config.Browser != "" {
		k.browser, k.offered = browser.New(config.browserConfig()), append(k.offered, browser.Tools()...)
	}
	for _, command := range config.Servers {
		if err := k.add(ctx, config, command); err != nil {
			k.close()
			return nil, err
		}
	}
	return k, nil
}

func (k *toolset) add(ctx context.Context, config Config, command []string) error {
	started, err := startServer(ctx, config, command)
	if err != nil {
		return err
	}
	k.servers = append(k.servers, started)
	for _, tool := range started.tools {
		if offers(k.offered, tool.Name) {
			return fmt.Errorf("%s has a tool %.80q, and so has the agent or another server; a rule could not tell them apart", started.name, tool.Name)
		}
		k.offered = append(k.offered, tool)
	}
	return nil
}

func offers(tools []client.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(tool client.Tool) bool { return tool.Name == name })
}

func (k *toolset) close() {
	if k.browser != nil {
		k.browser.Close()
	}
	for _, server := range k.servers {
		server.Close()
	}
}

// check fails if a server has gone, or its tools are no longer those that the model was offered.
func (k *toolset) check(ctx context.Context) error {
	for _, server := range k.servers {
		if err := server.check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// blocked returns an address outside the origins that the browser was led to, or "".
func (k *toolset) blocked() string {
	if k.browser == nil {
		return ""
	}
	return k.browser.Blocked()
}

// observe returns the request for the next step.
func (k *toolset) observe(ctx context.Context) (client.StepInput, error) {
	input := client.StepInput{Tools: k.offered, Secrets: k.secrets, Observation: &client.ObservationInput{Text: k.answer}}
	if err := k.check(ctx); err != nil || k.browser == nil {
		return input, err
	}
	seen, err := k.browser.Observe(ctx)
	switch {
	case errors.Is(err, browser.ErrUnresponsive):
		return input, failure{codePageUnresponsive, err}
	case err != nil:
		return input, failure{codeBrowserLost, err}
	case k.answer != "":
		seen.Page.Notes = append(seen.Page.Notes, "The latest action was not the browser's. It answered: "+k.answer)
	}
	page, err := json.Marshal(seen.Page)
	input.Observation, input.Blocked = &client.ObservationInput{URL: seen.URL, Text: seen.Text, Data: page, Image: seen.Image}, k.blocked()
	return input, err
}

// act carries out a step whose permit has been claimed.
func (k *toolset) act(ctx context.Context, step client.StepAnswer, startBy time.Time) client.ReceiptInput {
	action := client.Action{Name: step.Proposal.Action, Arguments: step.Proposal.Arguments}
	outside := step.Effect != client.EffectRead && step.Effect != client.EffectLocal
	k.answer = ""
	for _, server := range k.servers {
		if offers(server.tools, action.Name) {
			return k.call(ctx, server, action, outside)
		}
	}
	if k.browser == nil {
		return client.ReceiptFor(nil, client.NotDone(fmt.Errorf("the agent has no tool %.80q", action.Name)))
	}
	return client.ReceiptFor(k.browser.Act(ctx, action, browser.Bounds{Origins: step.Origins, MayWrite: outside, StartBy: startBy}))
}

func (k *toolset) call(ctx context.Context, server *server, action client.Action, outside bool) client.ReceiptInput {
	ctx, cancel := context.WithTimeout(ctx, k.timeout)
	defer cancel()
	answer := server.Call(ctx, action.Name, action.Arguments, nil)
	k.answer = fmt.Sprintf("%.*s", observedLength, answer.Text())
	k.remember(answer.Secrets(observedLength))
	return answer.Receipt(outside)
}
