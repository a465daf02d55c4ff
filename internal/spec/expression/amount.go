package expression

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cel.dev/cel-go/common/types"
	"github.com/shopspring/decimal"

	"github.com/andon/andon/internal/base/document"
)

const (
	// An amount has at most these digits before its point and after it, which bounds the cost of adding it.
	maxWholeDigits, maxPlaces = 30, 18
	// trueDigits is how many digits of a decimal a double always keeps. Any more are left by arithmetic.
	trueDigits = 15
)

var plainDecimal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(fmt.Sprintf(`^[0-9]{1,%d}(\.[0-9]{1,%d})?$`, maxWholeDigits, maxPlaces))
})

// ParseAmount reads a decimal that is not negative, such as "12.50", exactly.
func ParseAmount(text string) (decimal.Decimal, error) {
	switch {
	case strings.HasPrefix(text, "-"):
		return decimal.Zero, errors.New("an amount cannot be negative")
	case !plainDecimal().MatchString(text):
		return decimal.Zero, fmt.Errorf("an amount is a plain decimal such as 1250.50, with up to %d digits before its point and %d after", maxWholeDigits, maxPlaces)
	}
	return decimal.NewFromString(text)
}

// Amount reads an expression that gives a number, or a decimal in a string. It returns nil if the value is absent or faulty.
func (l *Language) Amount(v *document.Value) *Expression {
	compiled := l.Value(v)
	kinds := []types.Kind{types.IntKind, types.UintKind, types.DoubleKind, types.StringKind, types.DynKind}
	if compiled != nil && !slices.Contains(kinds, compiled.result.Kind()) {
		v.Faultf("must give a number, but gives %s", compiled.result)
		return nil
	}
	return compiled
}

// AmountIn evaluates an expression from [Language.Amount]. A number counts as the decimal that it was written as.
func (e *Expression) AmountIn(scope Scope) (decimal.Decimal, error) {
	result, err := e.evaluate(scope)
	if err != nil {
		return decimal.Zero, err
	}
	switch result := result.(type) {
	case types.String, types.Int, types.Uint:
		return ParseAmount(fmt.Sprint(result.Value()))
	case types.Double:
		return amountOf(float64(result))
	}
	return decimal.Zero, fmt.Errorf("it gives %s, not a number", result.Type().TypeName())
}

func amountOf(number float64) (decimal.Decimal, error) {
	precision := trueDigits - 1
	if number == math.Trunc(number) {
		precision = -1
	}
	amount, err := decimal.NewFromString(strconv.FormatFloat(number, 'e', precision, 64))
	if err != nil {
		return decimal.Zero, fmt.Errorf("it gives %v, not a finite number", number)
	}
	// Away from zero, so that nothing goes uncounted, and nothing negative passes for 0.
	return ParseAmount(amount.RoundUp(maxPlaces).String())
}
