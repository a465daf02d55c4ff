package browser

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/andon/andon/internal/spec/webpage"
)

const maxNotes = 10

// traffic is what the tab may reach, and what it has been doing. It is safe for concurrent use.
type traffic struct {
	patience time.Duration

	mu      sync.Mutex
	origins []string
	blocked string
	notes   []string

	page pageHistory
	// loading has the frames, the tab's own among them, whose documents are still loading.
	loading    map[cdp.FrameID]bool
	unanswered map[network.RequestID]request
	lastActive time.Time
	// lastAnswered is the latest request to end, of those that are waited for briefly.
	lastAnswered shape
	// patientUntil is when only the requests that are waited for to the end still count.
	patientUntil time.Time

	// actions counts those on an element, in all documents.
	actions int
	// touching is set during an action on an element, and direct while that element's handlers run.
	touching, direct bool
	// asked has the places where a request has begun or ended during such an action.
	asked map[shape]bool
	// unknown is why the action's outcome cannot be known.
	unknown error
	// confirm is whether the action says yes to a dialog.
	confirm bool
	// mayWrite is false except during an action with an outside effect.
	mayWrite bool
	// wrote is when such an action was made, or last had an answer after which a script may write.
	wrote time.Time
	// admitted is whether the latest action let a write leave.
	admitted bool
}

func newTraffic() *traffic {
	return &traffic{patience: defaultPatience, page: newPageHistory(), loading: map[cdp.FrameID]bool{}, unanswered: map[network.RequestID]request{}}
}

func (t *traffic) lock() (unlock func()) {
	t.mu.Lock()
	return t.mu.Unlock
}

// begin starts following an action's requests.
func (t *traffic) begin(bounds Bounds, confirm bool) {
	defer t.lock()()
	t.origins, t.mayWrite, t.confirm = bounds.Origins, bounds.MayWrite, confirm
	t.unknown, t.admitted = nil, false
	// The page set out by itself, and that is no concern of this action.
	maps.DeleteFunc(t.unanswered, func(_ network.RequestID, r request) bool { return r.wait == toTheEnd })
}

// touch is told just before an element is acted on. It returns the name for the script that does so.
func (t *traffic) touch() (script string) {
	defer t.lock()()
	t.actions++
	t.page.touches++
	t.touching, t.direct, t.asked = true, true, map[shape]bool{}
	return actionScript(t.actions)
}

// markActive starts the waits that follow an action.
func (t *traffic) markActive() {
	defer t.lock()()
	t.active()
	t.wrote, t.direct = t.lastActive, false
}

// navigating is told of a navigation from the page itself, which is sooner than its request is held.
func (t *traffic) navigating(page cdp.FrameID, address string) {
	defer t.lock()()
	if t.granted(address) {
		t.loading[page] = true
		t.active()
	} else if _, err := webpage.ParseURL(address); err == nil {
		t.blocked = cmp.Or(t.blocked, address)
	}
}

func (t *traffic) reaches(address string) bool {
	defer t.lock()()
	return t.granted(address)
}

func (t *traffic) granted(address string) bool { return webpage.OnOrigin(address, t.origins) }

func (t *traffic) hasWritten() bool {
	defer t.lock()()
	return t.admitted
}

// refused notes a request that was not let out. Only one for the tab's own document stops the run.
func (t *traffic) refused(address string, isPage bool) {
	defer t.lock()()
	if isPage {
		t.blocked = cmp.Or(t.blocked, address)
	} else if parsed, err := webpage.ParseURL(address); err == nil {
		t.note("A frame or resource from %.200s was blocked.", parsed.Origin)
	}
}

func (t *traffic) popup(address string) {
	defer t.lock()()
	switch {
	case t.granted(address):
		t.note("A new window for %.200q was blocked, and nothing was sent there. Navigate to see it.", address)
	case address != webpage.BlankURL:
		t.blocked = cmp.Or(t.blocked, address)
	}
}

// dialog notes one, and reports whether to say yes.
func (t *traffic) dialog(message string, asks bool) bool {
	defer t.lock()()
	yes := asks && t.confirm
	if yes {
		t.confirm = false
		t.note("The dialog %.200q was confirmed.", message)
	} else {
		t.note("The dialog %.200q was dismissed.", message)
	}
	return yes
}

func (t *traffic) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); len(t.notes) < maxNotes && !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
}

func (t *traffic) takeNotes() (notes []string) {
	defer t.lock()()
	notes, t.notes = t.notes, nil
	return notes
}

func (t *traffic) firstBlocked() string {
	defer t.lock()()
	return t.blocked
}
