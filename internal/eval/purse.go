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

// purse keeps spending within a cap. A question's greatest cost is charged, and journalled,
// before it is asked, and what it did not use comes back only once that is known.
type purse struct {
	// limit is nil if there is no cap.
	limit   *domain.Money
	journal *journal

	settled *sync.Cond
	charged domain.Money
	open    int
}

func newPurse(limit *domain.Money, journal *journal) *purse {
	return &purse{limit: limit, journal: journal, charged: journal.charged, settled: sync.NewCond(&sync.Mutex{})}
}

// hold charges an amount. If that does not fit, it waits for the open questions, which may give some back.
func (p *purse) hold(amount domain.Money) error {
	p.settled.L.Lock()
	defer p.settled.L.Unlock()
	for p.limit != nil && amount > *p.limit-p.charged {
		if p.open == 0 {
			return fmt.Errorf("%w of %s, with %s charged and a next case that could cost up to %s", errCapReached, p.limit, p.charged, amount)
		}
		p.settled.Wait()
	}
	if err := p.charge(amount); err != nil {
		return err
	}
	p.open++
	return nil
}

// settle replaces what was held with what was used. If that is nil or not all known, nothing comes back.
func (p *purse) settle(held domain.Money, used *score.Usage) error {
	p.settled.L.Lock()
	defer p.settled.L.Unlock()
	defer p.settled.Broadcast()
	if p.open--; used == nil {
		return nil
	}
	var cost domain.Money
	if used.Cost != nil {
		cost = domain.Money(*used.Cost)
	}
	if used.UnpricedCalls > 0 {
		cost = max(cost, held)
	}
	return p.charge(cost - held)
}

func (p *purse) charge(amount domain.Money) error {
	if amount == 0 {
		return nil
	}
	p.charged += amount
	return p.journal.add(entry{Charge: amount})
}
