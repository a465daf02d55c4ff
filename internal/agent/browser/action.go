package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	strictjson "github.com/go-json-experiment/json"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/spec/webpage"
)

// scrollScreens leaves some of the last view in the next.
const scrollScreens = 0.8

// Tools returns the actions that a browser carries out.
func Tools() []client.Tool {
	const element = `"element":{"type":"integer"}`
	tool := func(name, description, properties, required string) client.Tool {
		schema := `{"type":"object","properties":{` + properties + `},"required":[` + required + `]}`
		return client.Tool{Name: name, Description: description, Arguments: json.RawMessage(schema), Targets: takesElement(name)}
	}
	return []client.Tool{
		tool("navigate", "Go to an address.", `"url":{"type":"string"}`, `"url"`),
		tool("click", "Click an element. A dialog that asks to confirm is dismissed, unless confirm is true.", element+`,"confirm":{"type":"boolean"}`, `"element"`),
		tool("type", "Replace the text of a textbox. It presses no key, so click to send the form.", element+`,"text":{"type":"string"}`, `"element","text"`),
		tool("select", "Choose one of a select's options.", element+`,"option":{"type":"string"}`, `"element","option"`),
		tool("scroll", "Scroll by a screen.", `"direction":{"enum":["up","down"]}`, `"direction"`),
		tool("read", "Get the page's text, from an offset in characters.", `"offset":{"type":"integer"}`, ``),
	}
}

func takesElement(action string) bool {
	return action == "click" || action == "type" || action == "select"
}

// arguments are those of all the actions.
type arguments struct {
	URL       string          `json:"url"`
	Element   int             `json:"element"`
	Target    *webpage.Target `json:"target"`
	Confirm   bool            `json:"confirm"`
	Text      string          `json:"text"`
	Option    string          `json:"option"`
	Direction string          `json:"direction"`
	Offset    int             `json:"offset"`
}

// Bounds is what an action's permit allows.
type Bounds struct {
	Origins []string
	// MayWrite lets the page send requests other than GET, HEAD and OPTIONS while the action lasts.
	MayWrite bool
	// StartBy is when its permit expires.
	StartBy time.Time
}

// Act carries out one action, and waits for the requests that it sets off.
// An error marked by [client.NotDone] proves that it did not happen; after any other it may have.
func (b *Browser) Act(ctx context.Context, action client.Action, bounds Bounds) (result json.RawMessage, err error) {
	var given arguments
	if err := strictjson.Unmarshal(action.Arguments, &given, strictjson.RejectUnknownMembers(true)); err != nil {
		return nil, notDone("the arguments do not fit %s's schema", action.Name)
	}
	if given.Target != nil && !takesElement(action.Name) {
		return nil, notDone("%s takes no target", action.Name) // Rules must not have been misled by one.
	}
	if b.tab == nil {
		if b.tab, err = launch(ctx, b.config, bounds.Origins, b.traffic); err != nil {
			b.broken = err
			return nil, client.NotDone(err)
		}
	}
	if !time.Now().Before(bounds.StartBy) {
		return nil, notDone("the permit expired before the action could start")
	}
	b.traffic.begin(bounds, given.Confirm)
	err = b.within(ctx, func(ctx context.Context) error {
		if result, err = b.tab.act(ctx, action.Name, given, bounds.StartBy); err != nil && ctx.Err() == nil {
			_ = b.traffic.conclude() // The error says more.
			return err
		}
		_, _ = call[bool](ctx, b.tab, "drain", 0) // It fails if the page has left, which drains it too.
		b.traffic.markActive()
		if unknown := b.awaitIdle(ctx); err == nil || unknown != nil {
			return unknown
		}
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the page did not respond within %s: %w", b.config.Timeout, err)
	}
	if err != nil && b.traffic.hasWritten() {
		err = errors.New(err.Error()) // Whatever was not done, the page has sent something under this permit.
	}
	return result, err
}

func notDone(format string, args ...any) error { return client.NotDone(fmt.Errorf(format, args...)) }

func (t *tab) act(ctx context.Context, action string, given arguments, startBy time.Time) (json.RawMessage, error) {
	switch action {
	case "navigate":
		if !t.traffic.reaches(given.URL) {
			t.traffic.refused(given.URL, true)
			return nil, notDone("%.200q is outside the policy's origins", given.URL)
		}
		_, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: given.URL})
		return nil, err
	case "click", "type", "select":
		return nil, t.actOnElement(ctx, action, given, startBy)
	case "scroll":
		screens, known := map[string]float64{"up": -scrollScreens, "down": scrollScreens}[given.Direction]
		if !known {
			return nil, notDone(`direction must be "up" or "down"`)
		}
		return call[json.RawMessage](ctx, t, "scroll", screens)
	case "read":
		return call[json.RawMessage](ctx, t, "read", span{Offset: max(given.Offset, 0), Length: textLength})
	default:
		return nil, notDone("a browser has no action %.80q", action)
	}
}

// actOnElement acts on an element only if it is still the target that the gate judged.
func (t *tab) actOnElement(ctx context.Context, action string, given arguments, startBy time.Time) error {
	seen, err := t.observe(ctx)
	if err != nil {
		return client.NotDone(err)
	}
	if now, found := seen.Page.Target(seen.URL, given.Element); !found || !same(&now, given.Target) {
		return notDone("the element or its form has changed since it was observed")
	}
	refusal, err := callAs[string](ctx, t, t.traffic.touch(), "act", struct {
		Action  string `json:"action"`
		ID      int    `json:"id"`
		Text    string `json:"text"`
		Option  string `json:"option"`
		StartBy int64  `json:"startBy"`
	}{action, given.Element, given.Text, given.Option, startBy.UnixMilli()})
	if refusal != "" {
		return notDone("%s", refusal)
	}
	return err
}

// same compares targets as the gate saw them, where an empty list and none are one.
func same(a, b *webpage.Target) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return errors.Join(firstErr, secondErr) == nil && bytes.Equal(first, second)
}
