package policy

import (
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/keys"
)

// Total limits the sum of what all of a policy's runs do within a rolling window.
type Total struct {
	Name string
	Sum  *expression.Expression
	// By gives a key, each value of which has a sum of its own. It may be nil.
	By  *expression.Expression
	Max decimal.Decimal
	Per time.Duration
	// Quorum is who may let an action pass Max.
	Quorum domain.Quorum
}

// Amount is what one proposal would add to a total.
type Amount struct {
	Total *Total
	// Key is empty if the total has none.
	Key   string
	Value decimal.Decimal
}

func totalType() keys.Type[*Total] {
	object := keys.Object((*Total).keys)
	return object.ReadBy(func(v *document.Value) *Total {
		total := object.Read(v)
		if total.Name = v.Key(); !document.IsLabel(total.Name) {
			v.KeyFaultf(document.NotLabel)
		}
		return total
	})
}

func (t *Total) keys() keys.Table {
	numberOrText := keys.Schema{Types: []string{"number", "string"}}
	readSum := func(v *document.Value) *expression.Expression { return language().Amount(v) }
	return append(keys.Table{
		keys.Field("sum", &t.Sum, keys.Scalar(readSum, (*expression.Expression).String, numberOrText),
			"CEL for what a proposal adds: a number, or a decimal in a string. It must give `0` for those that do not count.").Required(),
		keys.Field("max", &t.Max, keys.Scalar(readMax, decimal.Decimal.String, numberOrText), "The most that they may add up to without a person.").Required(),
		keys.Field("per", &t.Per, keys.Duration, "How long each amount counts.").Required(),
		keys.Field("by", &t.By, keyExpression(), "CEL for a key, such as `arguments.customer`. Each value of it has a sum of its own."),
	}, quorumKeys(&t.Quorum)...)
}

func readMax(v *document.Value) decimal.Decimal {
	text := v.Code()
	if !v.Present() || v.Faulty() {
		return decimal.Zero
	}
	most, err := expression.ParseAmount(strings.TrimSpace(text))
	if err != nil {
		v.Faultf("%v", err)
	}
	return most
}

// amounts returns those that it could work out, with an error if there is one that it could not.
func (e *evaluator) amounts(totals []*Total) (found []Amount, failure error) {
	for _, total := range totals {
		if amount, err := e.amount(total); err != nil {
			failure = err
		} else if !amount.Value.IsZero() {
			found = append(found, amount)
		}
	}
	return found, failure
}

// amount evaluates no key for a proposal that does not count, which may well lack it.
func (e *evaluator) amount(total *Total) (amount Amount, err error) {
	amount.Total = total
	if amount.Value, err = total.Sum.AmountIn(e.scope); err != nil {
		return amount, fmt.Errorf("the total %s (%s) cannot count this: %s", total.Name, excerpt(total.Sum.Text), excerpt(err.Error()))
	}
	if !amount.Value.IsZero() {
		amount.Key, err = e.key("the key of the total "+total.Name, total.By)
	}
	return amount, err
}
