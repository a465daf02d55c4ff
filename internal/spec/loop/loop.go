// Package loop tells when an agent's calls go round in circles. It does no I/O and reads no clock.
//
// A run makes progress when it makes a call that it has not made lately, when a call ends in a way
// that it has not, or when it waits. A loop is a call that keeps failing with no progress between.
// That one rule finds A A A, A B A B, and an edit that is made and undone between the same failures.
package loop

import (
	"slices"
	"time"
)

const (
	// remembered is how many different calls a cycle can have, and how many can be under way.
	remembered = 12
	// rest is how long an agent must have let pass for its next call to count as polling.
	rest = time.Minute
	// patience is how long something may be slow to start before asking after it counts.
	patience = 5 * time.Minute
	// maxTwins keeps an agent that never names another turn from being excused for ever.
	maxTwins = 8
)

// Verdict is what is to be done about a proposed call.
type Verdict int

// The verdicts.
const (
	Pass Verdict = iota
	Warn
	Stop
)

// Watch is what a run remembers of its latest calls. Its size is bounded, and its zero value is ready for use.
type Watch struct {
	// Open are the calls under way, oldest first.
	Open []openCall `json:"open,omitzero"`
	// Seen are the ways in which calls have ended, oldest first. It is empty unless one is a failure.
	Seen []ending `json:"seen,omitzero"`
	// Warned is set once the agent has been told, until it makes progress.
	Warned bool `json:"warned,omitzero"`
	// EndedAt is when the latest of Seen ended.
	EndedAt time.Time `json:"endedAt,omitzero"`
}

type openCall struct {
	Call
	ID string `json:"id"`
	// Rested is set if the agent had paused before it.
	Rested bool `json:"rested,omitzero"`
}

// ending is one call that has ended one way, once or more. Its Turn is that of the latest time.
type ending struct {
	Call
	Digest string `json:"digest"`
	// Gist is set for a failure only.
	Gist    string    `json:"gist,omitzero"`
	FirstAt time.Time `json:"firstAt"`
	// Times counts them all, and Streak those since the last progress that nothing excuses.
	Times  int `json:"times"`
	Streak int `json:"streak,omitzero"`
	// Twins counts the others in its turn.
	Twins int `json:"twins,omitzero"`
}

func (e ending) failed() bool { return e.Gist != "" }

// isTwin reports whether a call was asked for along with the latest one, and so before the agent knew how that ends.
func (e ending) isTwin(call Call) bool {
	return call.Turn != "" && call.Turn == e.Turn && e.Twins < maxTwins
}

// Judge says whether a call would go on with a loop. The agent is warned once it has
// failed limit times, and stopped at twice that. A limit of zero passes everything.
func (w Watch) Judge(call Call, limit int, now time.Time) Verdict {
	worst := w.worst(call)
	switch {
	case limit == 0 || worst.Streak < limit || worst.isTwin(call) || w.rested(now):
		return Pass
	case !w.Warned:
		return Warn
	case worst.Streak/2 < limit:
		return Pass
	default:
		return Stop
	}
}

// worst returns the call's failure with the longest streak, or the zero value.
func (w Watch) worst(call Call) (worst ending) {
	for _, e := range w.Seen {
		if e.Key == call.Key && e.failed() && e.Streak >= worst.Streak {
			worst = e
		}
	}
	return worst
}

func (w Watch) rested(now time.Time) bool { return len(w.Seen) > 0 && now.Sub(w.EndedAt) >= rest }

// Begin notes that a call is under way. Progress is noted now, since its end may never be reported.
func (w *Watch) Begin(id string, call Call, now time.Time) {
	if call.waits || !slices.ContainsFunc(w.Seen, func(e ending) bool { return e.Key == call.Key }) {
		w.progress()
	}
	if !call.waits {
		w.Open = latest(append(w.Open, openCall{Call: call, ID: id, Rested: w.rested(now)}))
	}
}

// End notes what came of a call. Equal calls that are under way beside it count as this one.
func (w *Watch) End(id string, result Result, now time.Time) {
	i := slices.IndexFunc(w.Open, func(open openCall) bool { return open.ID == id })
	if i < 0 {
		return
	}
	call := w.Open[i]
	w.Open = slices.DeleteFunc(w.Open, func(open openCall) bool { return open.Key == call.Key })
	if !result.Failed {
		w.Seen = slices.DeleteFunc(w.Seen, func(e ending) bool { return e.Key == call.Key && e.failed() })
	}
	if result.Failed || slices.ContainsFunc(w.Seen, ending.failed) {
		w.count(call, result, now)
	}
	if !slices.ContainsFunc(w.Seen, ending.failed) {
		*w = Watch{Open: w.Open}
	}
}

func (w *Watch) count(call openCall, result Result, now time.Time) {
	e := ending{Digest: result.digest(), Gist: result.gist(), FirstAt: now}
	if i := slices.IndexFunc(w.Seen, func(seen ending) bool { return seen.Key == call.Key && seen.Digest == e.Digest }); i >= 0 {
		e = w.Seen[i]
		w.Seen = slices.Delete(w.Seen, i, i+1)
	} else {
		w.progress()
	}
	switch starting := (call.Probes || notYet().MatchString(e.Gist)) && now.Sub(e.FirstAt) < patience; {
	case e.isTwin(call.Call):
		e.Twins++
	case !call.Rested && !starting:
		e.Streak++
	}
	if call.Turn != e.Turn {
		e.Twins = 0
	}
	e.Call, e.Times = call.Call, e.Times+1
	w.Seen, w.EndedAt = latest(append(w.Seen, e)), now
}

func (w *Watch) progress() {
	w.Warned = false
	for i := range w.Seen {
		w.Seen[i].Streak = 0
	}
}

func latest[T any](all []T) []T { return all[max(0, len(all)-remembered):] }
