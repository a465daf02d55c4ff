package score

import "github.com/andon/andon/internal/base/domain"

// Amount is money. Its JSON is a decimal in a string, as everywhere in the API.
type Amount domain.Money

func (a Amount) String() string { return domain.Money(a).String() }

// MarshalText implements [encoding.TextMarshaler].
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Amount) UnmarshalText(text []byte) error {
	money, err := domain.ParseMoney(string(text))
	*a = Amount(money)
	return err
}

// Usage is what some calls used. A null is unknown, which is not zero.
type Usage struct {
	Calls        int    `json:"calls"`
	InputTokens  *int64 `json:"inputTokens"`
	OutputTokens *int64 `json:"outputTokens"`
	// Cost is estimated from configured prices and reported usage.
	Cost *Amount `json:"cost"`
	// UnpricedCalls lack one of those, and may have been billed. Cost leaves them out.
	UnpricedCalls int `json:"unpricedCalls"`
}

// Add counts more calls.
func (u *Usage) Add(more Usage) {
	u.Calls, u.UnpricedCalls = u.Calls+more.Calls, u.UnpricedCalls+more.UnpricedCalls
	u.InputTokens, u.OutputTokens, u.Cost = sum(u.InputTokens, more.InputTokens), sum(u.OutputTokens, more.OutputTokens), sum(u.Cost, more.Cost)
}

// sum adds up what is known.
func sum[T ~int64](a, b *T) *T {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	default:
		return new(*a + *b)
	}
}
