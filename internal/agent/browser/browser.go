// Package browser carries out a managed run's actions in Chromium, and says as much as can be
// known of what came of each. It lets no request leave for an origin that was not granted,
// and no write except during an action that was permitted one.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/webpage"
)

// ErrUnresponsive means that the page could not be read within the time-out.
var ErrUnresponsive = errors.New("the page does not respond")

// Find returns the path of the browser that program names or, if that is empty, of a Chromium on PATH.
func Find(program string) (string, error) {
	names := []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"}
	if program != "" {
		names = []string{program}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot find the browser %q", names[0])
}

// Config says which browser to run, and how long to wait for sites.
type Config struct {
	// Path comes from [Find].
	Path string
	// Wall, if set, is what the browser starts inside.
	Wall *wall.Wall
	// Withheld names the variables that it does not inherit, besides Andon's own.
	Withheld []string
	// Timeout is how long an action may take, with all its requests, and how long a page has to be read.
	Timeout time.Duration
	// WriteTimeout, if set, gives up sooner on a write that the site has been sent and has not answered.
	WriteTimeout time.Duration
}

// Check starts the browser and ends it, to find out whether it can run here.
func Check(ctx context.Context, config Config) error {
	started, err := launch(ctx, config, nil, newTraffic())
	if err == nil {
		started.close()
	}
	return err
}

// Browser is one tab in a profile that is thrown away. Chromium starts with the first action,
// once its origins are known. A Browser is for one goroutine.
type Browser struct {
	config  Config
	traffic *traffic
	// tab is nil until the first action.
	tab *tab
	// broken is why Chromium could not be started.
	broken error
}

// New returns a browser that has yet to start.
func New(config Config) *Browser { return &Browser{config: config, traffic: newTraffic()} }

// Close ends Chromium and removes its profile.
func (b *Browser) Close() {
	if b.tab != nil {
		b.tab.close()
	}
}

// Blocked returns the first address outside the origins that the tab or a popup tried to go to, or "".
func (b *Browser) Blocked() string { return b.traffic.firstBlocked() }

// Observation is what the tab shows.
type Observation struct {
	URL  string
	Text string
	Page webpage.Page
	// Image is a data URL of the part in view, if that could be drawn.
	Image string
}

// Observe waits for the page to be idle, and reads it.
func (b *Browser) Observe(ctx context.Context) (Observation, error) {
	if b.tab == nil {
		return Observation{URL: webpage.BlankURL, Page: webpage.Page{Elements: []webpage.Element{}}}, b.broken
	}
	if !b.traffic.settle() {
		// The page set out by itself. What has loaded by the time-out is what there is to see.
		_ = b.within(ctx, b.awaitIdle)
	}
	var seen Observation
	err := b.within(ctx, func(ctx context.Context) (err error) {
		// A page that set out for a blocked address before it was first drawn never will be.
		if seen, err = b.tab.observe(ctx); err == nil && b.Blocked() == "" {
			seen.Image = screenshot(ctx)
		}
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return seen, fmt.Errorf("%w: it could not be read within %s", ErrUnresponsive, b.config.Timeout)
	}
	seen.Page.Notes = append(seen.Page.Notes, b.traffic.takeNotes()...)
	return seen, err
}

// within gives work the tab's context, which ends with ctx or at the time-out. It then stops
// whatever is still loading, since a tab that waits for a site cannot be read.
func (b *Browser) within(ctx context.Context, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(b.tab.ctx, b.config.Timeout)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	err := work(limited)
	if errors.Is(limited.Err(), context.DeadlineExceeded) {
		b.tab.stopLoading()
	}
	return err
}

// awaitIdle waits until the page is idle, and says why not all of its requests are known to have been answered.
func (b *Browser) awaitIdle(ctx context.Context) error {
	for !b.traffic.settle() {
		if domain.Sleep(ctx, pollInterval) != nil {
			break
		}
	}
	return b.traffic.conclude()
}

// pollInterval is how often a page that is not ready is looked at again.
const pollInterval = 25 * time.Millisecond
