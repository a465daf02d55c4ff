package browser

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/webpage"
)

//go:embed page.js
var pageScript string

const (
	// textLength is how many characters of a page one observation or one read holds.
	textLength = 8000
	// formTextLength, fieldLength and maxFields bound what is shown of a form. Its digest is of the whole.
	formTextLength, fieldLength, maxFields = 1000, 500, 200

	screenshotQuality = 50
	screenshotTimeout = 20 * time.Second
	stopTimeout       = 5 * time.Second
)

// tab is a running Chromium and its one page.
type tab struct {
	ctx     context.Context //nolint:containedctx // It is chromedp's handle on the tab.
	frame   cdp.FrameID
	traffic *traffic
	close   func()

	writeTimeout time.Duration
}

// call runs one of page.js's functions in the tab's current document.
func call[Result, Argument any](ctx context.Context, t *tab, function string, argument Argument) (Result, error) {
	return callAs[Result](ctx, t, "andon", function, argument)
}

// callAs is [call] from a script of the given name.
func callAs[Result, Argument any](ctx context.Context, t *tab, script, function string, argument Argument) (result Result, err error) {
	encoded, err := json.Marshal(argument)
	if err != nil {
		return result, err
	}
	world, err := chromedp.Call(ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: t.frame, WorldName: "andon"})
	if err != nil {
		return result, err
	}
	returned, err := chromedp.Call(ctx, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function (argument) { const andon =\n" + pageScript + "\nreturn andon." + function + "(argument);\n//# sourceURL=" + script + "\n}",
		Arguments:           []*runtime.CallArgument{{Value: encoded}}, ExecutionContextID: world.ExecutionContextID,
		ReturnByValue: new(true), AwaitPromise: new(true), UserGesture: new(function == "act"),
	})
	switch {
	case err != nil:
		return result, err
	case returned.ExceptionDetails != nil:
		return result, fmt.Errorf("the page broke %s: %s", function, returned.Result.Description)
	}
	return result, json.Unmarshal(returned.Result.Value, &result)
}

// span picks a part of a page's text, and excerpt is that part.
type (
	span struct {
		Offset int `json:"offset"`
		Length int `json:"length"`
	}
	excerpt struct {
		Text string `json:"text"`
		// More is how many characters follow.
		More int `json:"more"`
	}
)

type snapshot struct {
	excerpt
	URL      string            `json:"url"`
	Title    string            `json:"title"`
	Elements []webpage.Element `json:"elements"`
	Forms    []wholeForm       `json:"forms"`
	Unlisted int               `json:"unlisted"`
	Unshown  []unshownFrame    `json:"unshown"`
}

// unshownFrame is a frame that a person would see, and whose document cannot be read.
type unshownFrame struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Empty is set if it has no document yet.
	Empty bool `json:"empty"`
}

func (f unshownFrame) hint() string {
	why := "it is from another origin, is sandboxed, is not a web page or failed to load"
	if f.Empty {
		why = "it was blocked or has not loaded"
	}
	return fmt.Sprintf("The frame %q (%s) cannot be read or acted on: %s.", f.Name, f.URL, why)
}

type wholeForm struct {
	Text   string `json:"text"`
	Fields []struct {
		Name   string `json:"name"`
		Value  string `json:"value"`
		Secret bool   `json:"secret"`
	} `json:"fields"`
}

// observe reads the page, and tries again while one document is giving way to the next.
func (t *tab) observe(ctx context.Context) (Observation, error) {
	taken, err := call[snapshot](ctx, t, "snapshot", span{Length: textLength})
	for err != nil {
		if ended := domain.Sleep(ctx, pollInterval); ended != nil {
			return Observation{}, fmt.Errorf("cannot read the page: %w (%w)", err, ended)
		}
		taken, err = call[snapshot](ctx, t, "snapshot", span{Length: textLength})
	}
	seen := Observation{URL: taken.URL, Text: taken.Text, Page: webpage.Page{Title: taken.Title, Elements: taken.Elements}}
	for _, form := range taken.Forms {
		seen.Page.Forms = append(seen.Page.Forms, form.shown())
	}
	if taken.More > 0 {
		seen.Page.Notes = append(seen.Page.Notes, fmt.Sprintf("The text has %d more characters. Read on from offset %d.", taken.More, textLength))
	}
	if taken.Unlisted > 0 {
		seen.Page.Notes = append(seen.Page.Notes, fmt.Sprintf("%d elements far from the part in view are not listed. Scroll to them.", taken.Unlisted))
	}
	for _, frame := range taken.Unshown {
		seen.Page.Notes = append(seen.Page.Notes, frame.hint())
	}
	if strings.HasPrefix(seen.URL, "chrome-error:") {
		// Its buttons are Chromium's, and one of them would send the failed request again.
		return Observation{URL: webpage.BlankURL, Text: taken.Text, Page: webpage.Page{Title: taken.Title, Elements: []webpage.Element{}}}, nil
	}
	return seen, nil
}

func (f wholeForm) shown() webpage.Form {
	whole, _ := json.Marshal(f) // Strings always encode.
	digest := sha256.Sum256(whole)
	form := webpage.Form{Text: fmt.Sprintf("%.*s", formTextLength, f.Text), Fields: map[string]string{}, Digest: hex.EncodeToString(digest[:])}
	repeats := map[string]int{}
	for _, field := range f.Fields[:min(len(f.Fields), maxFields)] {
		name, value := field.Name, field.Value
		if repeats[field.Name]++; repeats[field.Name] > 1 {
			name = fmt.Sprintf("%s#%d", name, repeats[field.Name])
		}
		if field.Secret {
			value = strings.Repeat("•", utf8.RuneCountInString(value))
		}
		form.Fields[name] = fmt.Sprintf("%.*s", fieldLength, value)
	}
	return form
}

// screenshot returns "" if a page that could be read cannot be drawn, as when it has just left.
func screenshot(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, screenshotTimeout)
	defer cancel()
	_, _ = chromedp.Call(ctx, page.BringToFront, cdp.Empty{}) // A tab behind a popup is not drawn.
	shot, err := chromedp.Call(ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(screenshotQuality)),
	})
	if err != nil {
		return ""
	}
	return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(shot.Data)
}

func (t *tab) stopLoading() {
	ctx, cancel := context.WithTimeout(t.ctx, stopTimeout)
	defer cancel()
	_, _ = chromedp.Call(ctx, page.StopLoading, cdp.Empty{}) // A page that is stuck shows when it is next read.
	t.traffic.setLoading(t.frame, true, false)
}
