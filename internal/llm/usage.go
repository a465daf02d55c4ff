package llm

import (
	"math"
	"strconv"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/domain"
)

// maxTokens is more than any one call can take or give.
const maxTokens = 100_000_000

// Price is what a million tokens cost.
type Price struct {
	Input, CachedInput, Output domain.Money
}

// Cost prices usage, rounding up and stopping at the largest amount. It returns nil for a
// nil price, or if the input or output tokens are unknown.
func (p *Price) Cost(usage domain.Usage) *domain.Money {
	if p == nil || usage.InputTokens == nil || usage.OutputTokens == nil || min(*usage.InputTokens, *usage.OutputTokens) < 0 {
		return nil
	}
	var cached int64
	if usage.CachedInputTokens != nil {
		cached = min(max(*usage.CachedInputTokens, 0), *usage.InputTokens)
	}
	cost := func(tokens int64, perMillion domain.Money) decimal.Decimal {
		return decimal.New(tokens, -6).Mul(decimal.NewFromInt(int64(perMillion)))
	}
	total := decimal.Sum(cost(*usage.InputTokens-cached, p.Input), cost(cached, p.CachedInput), cost(*usage.OutputTokens, p.Output))
	return new(domain.Money(decimal.Min(total.Ceil(), decimal.NewFromInt(math.MaxInt64)).IntPart()))
}

// tokens returns nil for a count that is missing, or that no call could have used.
func tokens(count gjson.Result) *int64 {
	n, err := strconv.ParseInt(count.Raw, 10, 64)
	if err != nil || n < 0 || n > maxTokens {
		return nil
	}
	return &n
}

// newUsage drops the counts that contradict each other.
func newUsage(input, cached, output *int64) domain.Usage {
	// No request is empty: this server fills in zeros where it does not count.
	if input != nil && *input == 0 {
		return domain.Usage{}
	}
	if input == nil || cached != nil && *cached > *input {
		cached = nil
	}
	return domain.Usage{InputTokens: input, CachedInputTokens: cached, OutputTokens: output}
}
