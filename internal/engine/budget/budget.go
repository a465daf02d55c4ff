// Package budget adds up what runs use, and says when a budget is spent.
package budget

import (
	"fmt"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

// Spent is everything that a budget can cap.
type Spent struct {
	domain.Usage
	Runs int
	Time time.Duration
	// Reserved is held for model calls. It stops only other calls, since most of it comes back.
	Reserved Reservation
}

func (s Spent) tokens() int64 { return known(s.InputTokens) + known(s.OutputTokens) }

// Need is what the budget is asked to allow.
type Need int

// A cap on runs or steps only stops the next one. The other caps also stop work under way.
const (
	ToGoOn Need = iota
	toCallWithinStep
	ToTakeStep
	ToStartRun
)

// Exhausted says which cap leaves no room for the need, or "" if there is room.
func Exhausted(budget domain.Budget, spent Spent, need Need) string {
	tokens := spent.tokens()
	switch {
	case need >= ToStartRun && budget.Runs != nil && spent.Runs >= *budget.Runs:
		return fmt.Sprintf("%d of %d runs", spent.Runs, *budget.Runs)
	case need >= ToTakeStep && budget.Steps != nil && spent.Steps >= *budget.Steps:
		return fmt.Sprintf("%d of %d steps", spent.Steps, *budget.Steps)
	case budget.Tokens != nil && tokens >= *budget.Tokens:
		return fmt.Sprintf("%d of %d tokens", tokens, *budget.Tokens)
	case budget.Cost != nil && known(spent.Cost) >= *budget.Cost:
		return fmt.Sprintf("%s of %s in cost", known(spent.Cost), *budget.Cost)
	case budget.Time != nil && spent.Time >= *budget.Time:
		return "all of its " + document.FormatDuration(*budget.Time)
	}
	return ""
}

func known[T ~int64](amount *T) T {
	if amount == nil {
		return 0
	}
	return *amount
}
