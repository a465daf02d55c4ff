package browser

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
)

const (
	// quietPeriod is how long a page must start nothing before it counts as idle.
	quietPeriod = 200 * time.Millisecond
	// writePeriod is how long an action that may write waits for a script to send one, or one more.
	writePeriod = time.Second
	// defaultPatience is how long a page is given for what an action did not itself ask for, since that may never end.
	defaultPatience = 3 * time.Second
	// morePatience multiplies it for a document whose text is still arriving, and for what an
	// action that may not write asked for.
	morePatience = 4
	// slowShare divides it for the time after which a request that repeats an address counts as slow.
	slowShare = 2
	// pollGap is the longest rest between two requests of one poll, and repollGap the longest if their queries differ in shape.
	pollGap, repollGap = 5 * time.Second, time.Second
)

// wait says how long a request holds up an action.
type wait int

const (
	// briefly is until patience runs out.
	briefly wait = iota
	// notAtAll is for a poll: a request that has outlasted patience, and those like it that follow.
	notAtAll
	// toTheEnd is for the tab's own document, a write, what may lead to one, and what an action on an element set off directly.
	toTheEnd
)

type request struct {
	method, url string
	frame       cdp.FrameID
	// isDocument is set for the document of the tab or of a frame, and isPage for the tab's.
	isDocument, isPage bool
	// abandon is set for a write that is being relayed.
	abandon func()
	wait    wait
	callers callers
	sentAt  time.Time
}

// decisive reports whether the action's outcome turns on the request's answer.
func (r request) decisive() bool { return r.isPage || r.abandon != nil }

// failureCounts reports whether an error in place of its answer leaves the action's outcome unknown.
func (r request) failureCounts() bool { return r.decisive() || r.isDocument && r.wait == toTheEnd }

// String leaves out the query, where a script may have put a session's key.
func (r request) String() string { return fmt.Sprintf("%s %.200s", r.method, r.withoutQuery()) }

// shape is the same for requests that differ only in their numbers, such as a cursor or the time.
type shape [sha256.Size]byte

func (r request) shape(body string) shape {
	return sha256.Sum256([]byte(strings.Join(strings.FieldsFunc(r.method+" "+r.url+" "+body, unicode.IsDigit), "")))
}

// place is the same for requests to one address, whatever their queries and numbers.
func (r request) place() shape { return request{url: r.withoutQuery()}.shape("") }

func (r request) withoutQuery() string {
	address, _, _ := strings.Cut(r.url, "?")
	return address
}

// pageHistory is what is known of the tab's current document.
type pageHistory struct {
	// touches counts the actions on its elements.
	touches int
	// polls has the time at which each was last under way.
	polls map[shape]time.Time
	// ended has the time at which a poll ended, by its address without the query, until the next request goes there.
	ended map[string]time.Time
	// habits has each write that was blocked, and was first tried before the page was touched.
	habits map[shape]*habit
	// untold has what waits for the callers of a write that was held before the tab told of it.
	untold map[network.RequestID]func(callers)
}

// active notes activity, and starts patience afresh.
func (t *traffic) active() {
	t.lastActive = time.Now()
	if until := t.lastActive.Add(t.patience); until.After(t.patientUntil) {
		t.patientUntil = until
	}
}

// settle reports whether there is nothing more to wait for. Once patience has run out, what still
// keeps the page busy is taken for polls.
func (t *traffic) settle() bool {
	defer t.lock()()
	if t.mayWrite && time.Since(t.wrote) < writePeriod {
		return false
	}
	// A page whose own navigation was blocked may never say that it has loaded.
	busy := len(t.loading) > 0 && t.blocked == "" || time.Since(t.lastActive) < quietPeriod
	for id, r := range t.unanswered {
		switch age := time.Since(r.sentAt); {
		case r.wait == toTheEnd && !r.decisive() && !t.mayWrite && age > morePatience*t.patience:
			r.wait = briefly // The action may have started a poll, which matters little if no write can follow.
		case r.wait == briefly && t.mayWrite && t.setOff(r) && age > t.patience/slowShare:
			r.wait = toTheEnd // It is too slow to pass for a tick, and a write may follow it.
		}
		if t.unanswered[id] = r; r.wait == toTheEnd {
			return false
		}
		busy = busy || r.wait == briefly
	}
	if busy && time.Now().Before(t.patientUntil) {
		return false
	}
	if busy {
		t.stopWaiting()
	}
	return true
}

func (t *traffic) stopWaiting() {
	if len(t.loading) > 0 {
		t.note("The page is still loading, and may change.")
	}
	clear(t.loading)
	for id, r := range t.unanswered {
		if r.wait == briefly {
			r.wait = notAtAll
			t.unanswered[id], t.page.polls[r.shape("")] = r, time.Now()
			t.note("The page is still waiting for %s, and may change when that is answered.", r)
		}
	}
	if time.Since(t.lastActive) < quietPeriod {
		t.page.polls[t.lastAnswered] = time.Now()
	}
}

func (t *traffic) isPoll(r request) bool {
	ended := t.page.ended[r.withoutQuery()]
	if delete(t.page.ended, r.withoutQuery()); time.Since(ended) < repollGap {
		return true
	}
	like := r.shape("")
	last, known := t.page.polls[like]
	if !known || time.Since(last) < pollGap {
		return known
	}
	for _, other := range t.unanswered {
		if other.wait == notAtAll && other.shape("") == like {
			return true
		}
	}
	return false
}

// setLoading is told of the tab's document and of its frames'.
func (t *traffic) setLoading(frame cdp.FrameID, isPage, loading bool) {
	defer t.lock()()
	if loading {
		t.loading[frame] = true
	} else {
		delete(t.loading, frame)
	}
	if t.lastActive = time.Now(); isPage && !loading {
		clear(t.loading) // A frame in another process does not say when it is done.
	}
}

// newDocument stops waiting for what a frame's last document asked for, of which Chromium says no more.
func (t *traffic) newDocument(frame cdp.FrameID, isPage bool) {
	defer t.lock()()
	maps.DeleteFunc(t.unanswered, func(_ network.RequestID, r request) bool { return !r.decisive() && (isPage || r.frame == frame) })
	if isPage {
		t.page, t.direct = newPageHistory(), false
		t.patientUntil = time.Now().Add(morePatience * t.patience)
	}
}

func newPageHistory() pageHistory {
	return pageHistory{polls: map[shape]time.Time{}, ended: map[string]time.Time{}, habits: map[shape]*habit{}, untold: map[network.RequestID]func(callers){}}
}

// parsed is told when the whole text of the tab's document has been read.
func (t *traffic) parsed() {
	defer t.lock()()
	t.patientUntil = time.Now().Add(t.patience)
}

// sent is also told of each redirect, which answers the request that had this ID.
func (t *traffic) sent(id network.RequestID, r request) {
	defer t.lock()()
	redirected := t.unanswered[id]
	delete(t.unanswered, id)
	if use, awaited := t.page.untold[id]; awaited {
		delete(t.page.untold, id)
		use(r.callers)
	}
	switch {
	case !t.granted(r.url):
		return
	case r.isPage, redirected.wait == toTheEnd:
		r.wait = toTheEnd
	case writes(r.method): // The relay follows it.
		r.wait = briefly
	case t.isPoll(r):
		r.wait = notAtAll
	case t.direct, r.isDocument && t.touching && t.page.touches > 0, t.mayLeadToWrite(r):
		r.wait = toTheEnd
	}
	r.sentAt = time.Now()
	t.unanswered[id] = r
	t.noteAsked(r)
}

// mayLeadToWrite reports whether a script may need an answer before it sends a write, as
// when it first fetches a token. A request that repeats an earlier one is more likely a poll.
func (t *traffic) mayLeadToWrite(r request) bool {
	_, polled := t.page.polls[r.shape("")]
	return t.mayWrite && t.touching && t.page.touches > 0 && !polled && !t.asked[r.place()]
}

// setOff reports whether a script's request is known to come of the action that is under way.
func (t *traffic) setOff(r request) bool {
	return t.touching && !writes(r.method) && r.callers.include(actionScript(t.actions))
}

func (t *traffic) noteAsked(r request) {
	if t.touching {
		t.asked[r.place()] = true
	}
}

func (t *traffic) answered(id network.RequestID, status int64) request {
	defer t.lock()()
	r := t.end(id)
	// A gateway's error says nothing of what the site behind it did.
	if r.failureCounts() && status >= http.StatusInternalServerError {
		t.unknown = fmt.Errorf("the site answered %s with the status %d", r, status)
	}
	return r
}

func (t *traffic) failed(id network.RequestID, why string, cancelled bool) {
	defer t.lock()()
	switch r := t.end(id); {
	case r.failureCounts() && !cancelled:
		t.unknown = fmt.Errorf("%s got no answer: %s", r, why)
	case r.wait == notAtAll && cancelled:
		t.findRestart(r)
	}
}

// findRestart looks for the request that has replaced a poll. Chromium tells of that one first.
func (t *traffic) findRestart(poll request) {
	for id, r := range t.unanswered {
		if r.wait != notAtAll && !r.decisive() && r.withoutQuery() == poll.withoutQuery() && t.isPoll(r) {
			r.wait = notAtAll
			t.unanswered[id] = r
			return
		}
	}
}

// end returns the zero request for one that was not followed.
func (t *traffic) end(id network.RequestID) request {
	r, followed := t.unanswered[id]
	delete(t.unanswered, id)
	switch {
	case !followed:
	case r.wait == notAtAll:
		t.page.polls[r.shape("")], t.page.ended[r.withoutQuery()] = time.Now(), time.Now()
	case r.wait == toTheEnd:
		t.active()
	case !writes(r.method):
		t.lastActive, t.lastAnswered = time.Now(), r.shape("")
	}
	if r.abandon != nil || r.wait == toTheEnd && !r.isDocument {
		t.wrote = time.Now()
	}
	t.noteAsked(r)
	return r
}

// conclude stops following an action, and returns why its outcome cannot be known, or nil.
func (t *traffic) conclude() error {
	defer t.lock()()
	unknown := t.unknown
	for id, waiting := range t.unanswered {
		if waiting.wait != toTheEnd {
			continue
		}
		unknown = cmp.Or(unknown, fmt.Errorf("the site did not answer %s in time", waiting))
		if delete(t.unanswered, id); waiting.abandon != nil {
			waiting.abandon() // It must not arrive after a person has looked and found nothing.
		}
	}
	t.mayWrite, t.confirm, t.touching, t.direct, t.unknown = false, false, false, false, nil
	return unknown
}
