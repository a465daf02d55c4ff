package document

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shopspring/decimal"
)

const (
	day = 24 * time.Hour
	// MaxDuration is a bound for durations that need no tighter one. Deadlines this far off cannot overflow.
	MaxDuration = 365 * day
)

var durationPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})[\s\p{Zs}]*(\pL*)[\s\p{Zs}]*`)
})

// ParseDuration reads a length of time such as "90s", "90 s", "1h30m", "1.5 hours" or "1d".
// A day is 24 hours. A number without a unit is refused, and so is a negative one.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if _, bare := parseNumber(text); bare && !strings.HasPrefix(text, "-") {
		return 0, fmt.Errorf("%.80q needs a unit: write %.80[1]ss for seconds, or use ms, m, h or d", text)
	}
	var total decimal.Decimal
	for rest := strings.ToLower(text); ; {
		part := durationPart().FindStringSubmatch(rest)
		if part == nil || unitOf(part[2]) == 0 {
			return 0, fmt.Errorf("%.80q is not a duration; write one such as 90s, 10m, 1h30m or 2d", text)
		}
		amount, _ := parseNumber(part[1]) // The pattern admits only numbers.
		total = total.Add(amount.Mul(decimal.NewFromInt(int64(unitOf(part[2])))))
		if rest = rest[len(part[0]):]; rest == "" {
			break
		}
	}
	if total.GreaterThan(decimal.NewFromInt(math.MaxInt64)) {
		return 0, fmt.Errorf("%.80q is too long a time", text)
	}
	return time.Duration(total.IntPart()), nil
}

// unitOf returns 0 for a word that is not a unit.
func unitOf(word string) time.Duration {
	switch word {
	case "ns":
		return time.Nanosecond
	case "us", "µs", "μs":
		return time.Microsecond
	case "ms", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	default:
		return 0
	}
}

// FormatDuration writes a length of time as a person would, such as "1h30m".
// [ParseDuration] reads it back exactly.
func FormatDuration(duration time.Duration) string {
	var text string
	for _, symbol := range []string{"d", "h", "m"} {
		if unit := unitOf(symbol); duration >= unit {
			text += strconv.FormatInt(int64(duration/unit), 10) + symbol
			duration %= unit
		}
	}
	if duration != 0 || text == "" {
		text += duration.String()
	}
	return text
}
