package domain

import (
	"errors"
	"time"

	"github.com/shopspring/decimal"
)

// Money is an amount in billionths of the currency of the configured prices.
// It is an integer so that both databases add it up exactly.
type Money int64

const (
	moneyDigits    = 9
	maxMoneyUnits  = 1_000_000
	maxMoneyLength = 40
)

// ParseMoney reads a decimal such as "12.50". It rounds up, so that no spending goes uncounted.
func ParseMoney(text string) (Money, error) {
	amount, err := decimal.NewFromString(text)
	if err != nil || len(text) > maxMoneyLength || max(amount.Exponent(), -amount.Exponent()) > maxMoneyLength {
		return 0, errors.New(`must be a decimal such as "12.50"`)
	}
	if amount.IsNegative() || amount.GreaterThan(decimal.NewFromInt(maxMoneyUnits)) {
		return 0, errors.New("must be between 0 and 1000000")
	}
	return Money(amount.Shift(moneyDigits).Ceil().IntPart()), nil
}

func (m Money) String() string { return decimal.New(int64(m), -moneyDigits).String() }

// Rounded is for a reader: it has two decimals, or four if two would say too little.
func (m Money) Rounded() string {
	amount := decimal.New(int64(m), -moneyDigits)
	if amount.LessThan(decimal.New(1, -1)) && !amount.Equal(amount.Round(2)) {
		return amount.RoundUp(4).StringFixed(4)
	}
	return amount.StringFixed(2)
}

// Float returns the nearest float, for a chart.
func (m Money) Float() float64 { return decimal.New(int64(m), -moneyDigits).InexactFloat64() }

// Decimal returns an amount as the API shows it: nil where it is unknown.
func (m *Money) Decimal() *string {
	if m == nil {
		return nil
	}
	return new(m.String())
}

// Budget caps what a work order or a run may use. A nil field sets no cap.
type Budget struct {
	Runs   *int           `json:"runs,omitempty"`
	Steps  *int           `json:"steps,omitempty"`
	Tokens *int64         `json:"tokens,omitempty"`
	Cost   *Money         `json:"cost,omitempty"`
	Time   *time.Duration `json:"time,omitempty"`
}

// Usage is what was used. A nil field is unknown, which is not zero.
type Usage struct {
	Steps int `json:"steps,omitempty" sql:"steps"`
	// UnpricedSteps counts the model calls that Cost leaves out.
	UnpricedSteps     int    `json:"unpricedSteps,omitempty" sql:"unpriced_steps"`
	InputTokens       *int64 `json:"inputTokens,omitempty" sql:"input_tokens"`
	CachedInputTokens *int64 `json:"cachedInputTokens,omitempty" sql:"cached_input_tokens"`
	OutputTokens      *int64 `json:"outputTokens,omitempty" sql:"output_tokens"`
	Cost              *Money `json:"cost,omitempty" sql:"cost"`
}

// Spent is what counts against a budget.
type Spent struct {
	Runs   int   `json:"runs"`
	Steps  int   `json:"steps"`
	Tokens int64 `json:"tokens"`
	Cost   Money `json:"cost"`
	// What is reserved for model calls stops only other calls, since most of it comes back.
	ReservedTokens int64 `json:"reservedTokens"`
	ReservedCost   Money `json:"reservedCost"`
}
