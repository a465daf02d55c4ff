package domain

import (
	"math"
	"time"
)

// Period is a stretch of the calendar, in UTC, for which a factory can cap its spending.
type Period string

// The periods.
const (
	Day   Period = "DAY"
	Month Period = "MONTH"
)

// Around returns when the period that holds a moment began, and when the next one does.
func (p Period) Around(moment time.Time) (since, until time.Time) {
	year, month, day := moment.UTC().Date()
	if p == Month {
		since = time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
		return since, since.AddDate(0, 1, 0)
	}
	since = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	return since, since.AddDate(0, 0, 1)
}

// FactoryBudget is a factory's caps on tokens and cost for each period. The zero value caps nothing.
type FactoryBudget struct{ Day, Month Budget }

// IsSet reports whether it caps anything.
func (b FactoryBudget) IsSet() bool { return b != FactoryBudget{} }

// Amount is what counts against a [FactoryBudget].
type Amount struct {
	Tokens int64 `json:"tokens,omitempty"`
	Cost   Money `json:"cost,omitempty"`
}

// plus stops at the largest number, so that no report can make a total negative.
func (a Amount) plus(more Amount) Amount {
	return Amount{a.Tokens + min(more.Tokens, math.MaxInt64-a.Tokens), a.Cost + min(more.Cost, math.MaxInt64-a.Cost)}
}

// Spending is what was used in the day and the month that hold the moment At.
type Spending struct {
	At    time.Time `json:"at"`
	Day   Amount    `json:"day"`
	Month Amount    `json:"month"`
}

// SpentAt is the spending of one amount at one moment.
func SpentAt(at time.Time, amount Amount) Spending { return Spending{at, amount, amount} }

// AsOf leaves out the periods that have ended. It never goes back, so a replica whose clock is behind erases nothing.
func (s Spending) AsOf(now time.Time) Spending {
	if !now.After(s.At) {
		return s
	}
	if since, _ := Day.Around(now); s.At.Before(since) {
		s.Day = Amount{}
	}
	if since, _ := Month.Around(now); s.At.Before(since) {
		s.Month = Amount{}
	}
	s.At = now
	return s
}

// Plus adds two spendings, as of the later one.
func (s Spending) Plus(other Spending) Spending {
	s, other = s.AsOf(other.At), other.AsOf(s.At)
	return Spending{s.At, s.Day.plus(other.Day), s.Month.plus(other.Month)}
}

// CapHold keeps all of a factory's queues, and Andon's own model calls in it, waiting for a period to turn.
type CapHold struct {
	ID string `json:"id"`
	// Key is the factory file's key for the cap that is reached, such as budget.day.cost.
	Key string `json:"key"`
	// Limit is that cap in words, such as "50.00 in cost for the day".
	Limit string    `json:"limit"`
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// Summary says what is reached and what ends the hold, in words that stay the same while it lasts.
func (h *CapHold) Summary() string {
	return "The factory has reached its cap of " + h.Limit + ". Its queues and Andon's own model calls wait until " +
		h.Until.UTC().Format(time.RFC3339) + ", or until " + h.Key + " is raised."
}
