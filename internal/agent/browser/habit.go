package browser

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/network"
)

const (
	// habitTries is how often an untouched page must try a write for that to be a habit.
	habitTries = 2
	// maxHabits bounds the habits of a page, the callers of each, and the tries whose callers are awaited.
	maxHabits = 1000
	// stepSlack is how many of its usual steps a counter may take between two tries.
	stepSlack = 10
	// maxCounterDigits tells a counter from a time or a random number.
	maxCounterDigits = 6
)

// numberPattern takes a date with its time, or a decimal, for one number.
var numberPattern = regexp.MustCompile(`\p{Nd}+(?:(?:[-:.T]|%3A)\p{Nd}+)*`)

// habit is a write that a page keeps trying by itself, such as a poll. It is no action's, and stays
// blocked. An action's own write may have the same shape, so the tries between actions teach which
// code sends the habit and how its numbers move. A try that departs from that may be the action's.
type habit struct {
	tries   int
	callers callers
	// numbers are the latest try's, and steps has the furthest that each has moved by itself.
	numbers []string
	steps   []float64
	// touches is the page's count of them at the latest try between actions.
	touches int
}

// admitWrite reports whether a write may leave, and if so follows it as one of the action's. The tab knows it as inTab.
func (t *traffic) admitWrite(id, inTab network.RequestID, r request, body string) bool {
	defer t.lock()()
	like := r.shape(body)
	h := t.page.habits[like]
	if t.mayWrite && (h == nil || h.tries < habitTries) {
		r.wait = toTheEnd
		t.unanswered[id], t.admitted = r, true
		return true
	}
	if t.mayWrite {
		t.note("%s was blocked, since the page keeps sending it by itself.", r)
		t.judge(h, inTab, r, numbersIn(r.url+" "+body))
		return false
	}
	t.note("%s was blocked. A page may send one only during an action whose effect is write or transaction.", r)
	if r.isDocument {
		return false
	}
	if h == nil && t.page.touches == 0 && len(t.page.habits) < maxHabits {
		h = &habit{callers: callers{}}
		t.page.habits[like] = h
	}
	if h != nil {
		t.learn(h, inTab, numbersIn(r.url+" "+body))
	}
	return false
}

// judge leaves the action's outcome unknown, unless a try that was blocked during it is the habit's own.
func (t *traffic) judge(h *habit, inTab network.RequestID, r request, numbers []string) {
	doubt := func() {
		t.unknown = cmp.Or(t.unknown, fmt.Errorf("%s was blocked because it looks like one that the page keeps sending by itself, but this action may have caused it", r))
	}
	if !h.expects(numbers) {
		doubt()
	}
	if len(numbers) == len(h.numbers) {
		h.numbers = numbers
	}
	t.withCallers(inTab, func(sent callers) {
		if t.mayWrite && !sent.within(h.callers) {
			doubt()
		}
	})
}

// learn counts a try. It takes nothing for the page's own doing that an action on an element could explain.
func (t *traffic) learn(h *habit, inTab network.RequestID, numbers []string) {
	h.tries++
	if len(numbers) != len(h.numbers) {
		h.steps = make([]float64, len(numbers))
	} else if h.touches == t.page.touches {
		for i, number := range numbers {
			h.steps[i] = max(h.steps[i], distance(h.numbers[i], number))
		}
	}
	if h.numbers = numbers; t.touching {
		return
	}
	h.touches = t.page.touches
	t.withCallers(inTab, func(sent callers) {
		if len(h.callers) < maxHabits {
			maps.Copy(h.callers, sent)
		}
	})
}

// withCallers calls use once the tab has told of a request, which may be after it was held, or never.
func (t *traffic) withCallers(inTab network.RequestID, use func(callers)) {
	if told, ok := t.unanswered[inTab]; ok {
		use(told.callers)
		return
	}
	if len(t.page.untold) == maxHabits {
		clear(t.page.untold)
	}
	t.page.untold[inTab] = use
}

func (h *habit) expects(numbers []string) bool {
	if len(numbers) != len(h.numbers) {
		return false
	}
	for i, number := range numbers {
		if distance(h.numbers[i], number) > stepSlack*h.steps[i] {
			return false
		}
	}
	return true
}

func numbersIn(text string) []string {
	numbers := numberPattern.FindAllString(text, -1)
	for i, number := range numbers {
		numbers[i] = strings.Clone(number) // It would keep the whole body in memory.
	}
	return numbers
}

// distance is infinite between two numbers that differ and are not counters.
func distance(a, b string) float64 {
	from, errFrom := strconv.Atoi(a)
	to, errTo := strconv.Atoi(b)
	switch {
	case a == b:
		return 0
	case errFrom != nil || errTo != nil || max(len(a), len(b)) > maxCounterDigits:
		return math.Inf(1)
	default:
		return math.Abs(float64(to - from))
	}
}
