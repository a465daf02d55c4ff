package eval

import (
	"errors"
	"fmt"
	"sync"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/prompt"
)

const (
	// callsPerQuestion allows for a repair.
	callsPerQuestion = 2
	// extraBytes covers what a provider wraps around a prompt, and the two messages that a repair adds.
	extraBytes = 4096
)

var errCapReached = errors.New("it stopped at the spending cap")

// mostCost is the most that a question can cost, or 0 for an unpriced model. No token is shorter than a byte.
func mostCost(spec llm.Spec, p prompt.Prompt) domain.Money {
	fitted := p.Fit(spec.MaxInputTokens)
	input := len(fitted.System) + len(fitted.Brief) + len(p.Schema.JSON()) + extraBytes
	cost := spec.Price.Cost(domain.Usage{InputTokens: new(int64(callsPerQuestion * input)), OutputTokens: new(int64(callsPerQuestion * spec.MaxOutputTokens))})
	if cost == nil {
		return 0
	}
	return *cost
}

// spending keeps the cost of calls within a cap. A question's greatest cost is charged, and journalled,
// before it is asked, and what it did not use comes back only once that is known.
type spending struct {
	// limit is nil if there is no cap.
	limit   *domain.Money
	journal *journal

	released *sync.Cond
	charged  domain.Money
	open     int
}

func newSpending(limit *domain.Money, journal *journal) *spending {
	return &spending{limit: limit, journal: journal, charged: journal.charged, released: sync.NewCond(&sync.Mutex{})}
}

// reserve charges an amount. If that does not fit, it waits for the open questions, which may give some back.
func (s *spending) reserve(amount domain.Money) error {
	s.released.L.Lock()
	defer s.released.L.Unlock()
	for s.limit != nil && amount > *s.limit-s.charged {
		if s.open == 0 {
			return fmt.Errorf("%w of %s, with %s charged and a next case that could cost up to %s", errCapReached, s.limit, s.charged, amount)
		}
		s.released.Wait()
	}
	if err := s.charge(amount); err != nil {
		return err
	}
	s.open++
	return nil
}

// release replaces what was reserved with what was used. If that is nil or not all known, nothing comes back.
func (s *spending) release(reserved domain.Money, used *score.Usage) error {
	s.released.L.Lock()
	defer s.released.L.Unlock()
	defer s.released.Broadcast()
	if s.open--; used == nil {
		return nil
	}
	var cost domain.Money
	if used.Cost != nil {
		cost = domain.Money(*used.Cost)
	}
	if used.UnpricedCalls > 0 {
		cost = max(cost, reserved)
	}
	return s.charge(cost - reserved)
}

func (s *spending) charge(amount domain.Money) error {
	if amount == 0 {
		return nil
	}
	s.charged += amount
	return s.journal.add(entry{Charge: amount})
}
