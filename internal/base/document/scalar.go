package document

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v4"

	"github.com/andon/andon/internal/base/domain"
)

const (
	maxLabelLength = 128
	// maxDigits bounds a number's length and exponent, and so the cost of arithmetic on it.
	maxDigits = 400
)

// scalar returns the literal spelling of a single value. It reports false if there is none to read.
func (v *Value) scalar(want string) (string, bool) {
	switch {
	case !v.Present() || v.faulty:
	case v.node.Kind != yaml.ScalarNode:
		v.Faultf("must be %s, not %s", want, v.describe())
	case strings.ContainsRune(v.node.Value, 0):
		v.Faultf("cannot hold a NUL character")
	default:
		return v.node.Value, true
	}
	return "", false
}

// Text returns a single value as it is spelled, so that no and 1.10 stay "no" and "1.10".
// It returns "" for a value that is absent or faulty.
func (v *Value) Text() string { return v.text(asName) }

// FreeText is [Value.Text] for what may be any words at all, so that nobody would miss some.
func (v *Value) FreeText() string { return v.text(asProse) }

// Prose is [Value.FreeText] without white space at its ends, where the styles of YAML differ.
func (v *Value) Prose() string {
	return strings.TrimSpace(strings.ReplaceAll(v.FreeText(), "\r\n", "\n"))
}

func (v *Value) text(as use) string {
	v.refuseDoubt(as)
	return v.Code()
}

// Code is [Value.Text] for what has a syntax of its own, which would show if a part were missing.
func (v *Value) Code() string {
	text, _ := v.scalar("text")
	return text
}

// Texts returns the text of each of [Value.Items].
func (v *Value) Texts() []string {
	var texts []string
	for _, item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// IsLabel reports whether text can name something: one short line with no space at its ends.
func IsLabel(text string) bool {
	return text != "" && text == strings.TrimSpace(text) && utf8.RuneCountInString(text) <= maxLabelLength &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// NotLabel is the message for text that fails [IsLabel].
const NotLabel = "a name must be 1 to 128 printable characters, with no space at either end"

// Bool reads true or false, yes or no, on or off. It returns fallback if the value is absent or faulty.
func (v *Value) Bool(fallback bool) bool {
	text, ok := v.scalar("true or false")
	if !ok {
		return fallback
	}
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	v.Faultf("must be true or false, not %s", v.describe())
	return fallback
}

// Int reads a whole number from least to most. It returns fallback if the value is absent or faulty.
func (v *Value) Int(fallback, least, most int) int {
	return int(v.Int64(int64(fallback), int64(least), int64(most)))
}

// Int64 is [Value.Int] for numbers that may not fit in 32 bits.
func (v *Value) Int64(fallback, least, most int64) int64 {
	text, ok := v.scalar("a whole number")
	if !ok {
		return fallback
	}
	number, ok := parseNumber(text)
	switch {
	case !ok || !number.IsInteger():
		v.Faultf("must be a whole number, not %s", v.describe())
	case strings.HasSuffix(text, ".000"):
		v.Faultf("%s could mean two numbers; write it without the dot", v.describe())
	case number.LessThan(decimal.NewFromInt(least)) || number.GreaterThan(decimal.NewFromInt(most)):
		v.Faultf("must be from %d to %d, not %s", least, most, number)
	default:
		return number.IntPart()
	}
	return fallback
}

// parseNumber reads decimal notation exactly, with YAML's underscores between digits.
func parseNumber(text string) (decimal.Decimal, bool) {
	if len(text) > maxDigits {
		return decimal.Decimal{}, false
	}
	number, err := decimal.NewFromString(strings.ReplaceAll(strings.TrimSpace(text), "_", ""))
	return number, err == nil && -maxDigits <= number.Exponent() && number.Exponent() <= maxDigits
}

// Duration reads a length of time from least to most, as [ParseDuration] does.
// It returns fallback if the value is absent or faulty.
func (v *Value) Duration(fallback, least, most time.Duration) time.Duration {
	text, ok := v.scalar("a duration such as 90s")
	if !ok {
		return fallback
	}
	duration, err := ParseDuration(text)
	switch {
	case err != nil:
		v.Faultf("%v", err)
	case duration < least || duration > most:
		v.Faultf("must be from %s to %s, not %s", FormatDuration(least), FormatDuration(most), FormatDuration(duration))
	default:
		return duration
	}
	return fallback
}

// Money reads an amount such as 12.50. It returns nil if the value is absent or faulty.
func (v *Value) Money() *domain.Money {
	text, ok := v.scalar("an amount such as 12.50")
	if !ok {
		return nil
	}
	amount, err := domain.ParseMoney(strings.TrimSpace(text))
	if err != nil {
		v.Faultf("%v", err)
		return nil
	}
	return &amount
}

// secretPrefixes start the secrets that could pass for a variable's name.
var secretPrefixes = []string{"whsec_", "tk_"}

// Variable reads the name of an environment variable, such as the example. Its fault does not
// repeat the value, which may be the very secret that the variable should hold.
func (v *Value) Variable(example string) string {
	const digits, letters = "0123456789", "_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	name := v.Code()
	wellFormed := name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+digits) == ""
	isSecret := slices.ContainsFunc(secretPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	if v.Present() && (!wellFormed || isSecret) {
		v.Faultf("must be the name of an environment variable, such as %s, and not its value", example)
	}
	return name
}
