package coder

import (
	"strconv"

	"github.com/andon/andon/internal/base/domain"
)

// Usage is what an agent has used.
type Usage struct {
	// Input includes Cached, and Output includes reasoning.
	Input, Cached, Output int64
	// Cost is the agent's own figure, in dollars.
	Cost domain.Money
}

// Plus returns the sum.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Cached + other.Cached, u.Output + other.Output, u.Cost + other.Cost}
}

// atLeast joins two counts of the same thing.
func (u Usage) atLeast(other Usage) Usage {
	return Usage{max(u.Input, other.Input), max(u.Cached, other.Cached), max(u.Output, other.Output), max(u.Cost, other.Cost)}
}

// dollars rounds, since the agents add up binary fractions.
func dollars(amount float64) domain.Money {
	const digits = 9
	cost, _ := domain.ParseMoney(strconv.FormatFloat(amount, 'f', digits, 64)) // What is no amount counts as none.
	return cost
}

// tally adds up an agent's model calls. It is told of most more than once, and of their sum at the end.
type tally struct {
	calls map[string]Usage
	// sum is that of the calls, and stated the agent's own.
	sum, stated Usage
}

func (t *tally) call(id string, used Usage) {
	if t.calls == nil {
		t.calls = map[string]Usage{}
	}
	before := t.calls[id]
	after := before.atLeast(used)
	t.calls[id] = after
	t.sum = t.sum.Plus(Usage{after.Input - before.Input, after.Cached - before.Cached, after.Output - before.Output, after.Cost - before.Cost})
}

func (t *tally) total() Usage { return t.sum.atLeast(t.stated) }
