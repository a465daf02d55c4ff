package browser

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"

	"github.com/andon/andon/internal/spec/webpage"
)

const (
	// quietPeriod is how long a page must start nothing before it counts as idle.
	quietPeriod = 200 * time.Millisecond
	// writePeriod is how long an action that may write waits for a script to send one, or one more.
	writePeriod = time.Second
	maxNotes    = 10
)

// traffic is what the tab may reach, and what it has been doing. It is safe for concurrent use.
type traffic struct {
	mu         sync.Mutex
	origins    []string
	blocked    string
	notes      []string
	loading    bool
	lastActive time.Time

	// unanswered is nil except during an action, whose requests it holds.
	unanswered map[network.RequestID]request
	// unknown is why the action's outcome cannot be known.
	unknown error
	// confirm is whether the action says yes to a dialog.
	confirm bool
	// mayWrite is false except during an action with an outside effect.
	mayWrite bool
	// wrote is when such an action was made, or last had a write answered.
	wrote time.Time
	// admitted is whether the latest action let a write leave.
	admitted bool
}

type request struct {
	method, url string
	// isPage is set for the tab's own document.
	isPage bool
	// abandon is set for a write that is being relayed.
	abandon func()
}

// decisive reports whether the action's outcome turns on the request's answer.
func (r request) decisive() bool { return r.isPage || r.abandon != nil }

func (r request) String() string { return fmt.Sprintf("%s %.200s", r.method, r.url) }

func (t *traffic) lock() (unlock func()) {
	t.mu.Lock()
	return t.mu.Unlock
}

// begin starts following an action's requests.
func (t *traffic) begin(bounds Bounds, confirm bool) {
	defer t.lock()()
	t.origins, t.mayWrite, t.confirm = bounds.Origins, bounds.MayWrite, confirm
	t.unanswered, t.unknown, t.admitted = map[network.RequestID]request{}, nil, false
}

// markActive starts the waits that follow an action.
func (t *traffic) markActive() {
	defer t.lock()()
	t.lastActive, t.wrote = time.Now(), time.Now()
}

// conclude stops following an action, and returns why its outcome cannot be known, or nil.
func (t *traffic) conclude() error {
	defer t.lock()()
	unknown := t.unknown
	for _, waiting := range t.unanswered {
		unknown = cmp.Or(unknown, fmt.Errorf("the site did not answer %s in time", waiting))
		if waiting.abandon != nil {
			waiting.abandon() // It must not arrive after a person has looked and found nothing.
		}
	}
	t.mayWrite, t.confirm, t.unanswered, t.unknown = false, false, nil, nil
	return unknown
}

func (t *traffic) idle() bool {
	defer t.lock()()
	if t.mayWrite && time.Since(t.wrote) < writePeriod {
		return false
	}
	// A page whose own navigation was blocked may never say that it has loaded.
	return (!t.loading || t.blocked != "") && len(t.unanswered) == 0 && time.Since(t.lastActive) >= quietPeriod
}

func (t *traffic) setLoading(loading bool) {
	defer t.lock()()
	t.loading, t.lastActive = loading, time.Now()
}

// navigating is told of a navigation from the page itself, which is sooner than its request is held.
func (t *traffic) navigating(address string) {
	defer t.lock()()
	if t.granted(address) {
		t.loading = true
	} else if _, err := webpage.ParseURL(address); err == nil {
		t.blocked = cmp.Or(t.blocked, address)
	}
}

// newDocument stops waiting for what the last document asked for, of which Chromium says no more.
func (t *traffic) newDocument() {
	defer t.lock()()
	maps.DeleteFunc(t.unanswered, func(_ network.RequestID, r request) bool { return !r.decisive() })
}

func (t *traffic) reaches(address string) bool {
	defer t.lock()()
	return t.granted(address)
}

func (t *traffic) granted(address string) bool { return webpage.OnOrigin(address, t.origins) }

// sent is also told of each redirect, which answers the request that had this ID.
func (t *traffic) sent(id network.RequestID, r request) {
	defer t.lock()()
	delete(t.unanswered, id)
	if t.unanswered != nil && t.granted(r.url) {
		t.unanswered[id] = r
	}
}

func (t *traffic) answered(id network.RequestID, status int64) {
	defer t.lock()()
	// A gateway's error says nothing of what the site behind it did.
	if r, ours := t.end(id); ours && r.decisive() && status >= http.StatusInternalServerError {
		t.unknown = fmt.Errorf("the site answered %s with the status %d", r, status)
	}
}

func (t *traffic) failed(id network.RequestID, why string, cancelled bool) {
	defer t.lock()()
	if r, ours := t.end(id); ours && r.decisive() && !cancelled {
		t.unknown = fmt.Errorf("%s got no answer: %s", r, why)
	}
}

func (t *traffic) end(id network.RequestID) (request, bool) {
	r, ours := t.unanswered[id]
	if ours {
		delete(t.unanswered, id)
		if t.lastActive = time.Now(); r.abandon != nil {
			t.wrote = t.lastActive
		}
	}
	return r, ours
}

// admitWrite reports whether a write may leave, and if so follows it as one of the action's.
func (t *traffic) admitWrite(id network.RequestID, r request) bool {
	defer t.lock()()
	if t.mayWrite {
		t.unanswered[id], t.admitted = r, true
	} else {
		t.note("%s was blocked. A page may send one only during an action whose effect is write or transaction.", r.String())
	}
	return t.mayWrite
}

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

func (t *traffic) note(format, subject string) {
	if note := fmt.Sprintf(format, subject); len(t.notes) < maxNotes && !slices.Contains(t.notes, note) {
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
