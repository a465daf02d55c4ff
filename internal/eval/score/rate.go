package score

import "math"

// z95 is the normal quantile for an interval of 95%.
const z95 = 1.959963984540054

// Rate is a share of some rows. Its value and interval are null when there are none.
type Rate struct {
	Numerator   int       `json:"numerator"`
	Denominator int       `json:"denominator"`
	Value       *float64  `json:"value"`
	Interval    *Interval `json:"interval"`
}

// Interval is a Wilson score interval, at 95%.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// NewRate returns the rate of numerator in denominator.
func NewRate(numerator, denominator int) Rate {
	rate := Rate{Numerator: numerator, Denominator: denominator}
	if denominator == 0 {
		return rate
	}
	n := float64(denominator)
	p, zz := float64(numerator)/n, z95*z95
	centre := (p + zz/(2*n)) / (1 + zz/n)
	half := z95 * math.Sqrt(p*(1-p)/n+zz/(4*n*n)) / (1 + zz/n)
	// Rounding must not put the value outside its own interval.
	rate.Value, rate.Interval = &p, &Interval{Low: min(p, max(0, centre-half)), High: max(p, min(1, centre+half))}
	return rate
}

// Rates are rates by their names.
type Rates[Name ~string] map[Name]Rate

// count adds a row to a rate's denominator and, if it is a hit, to its numerator.
func (r Rates[Name]) count(name Name, hit bool) {
	numerator := r[name].Numerator
	if hit {
		numerator++
	}
	r[name] = NewRate(numerator, r[name].Denominator+1)
}

// show makes sure that a rate is listed, if only as null.
func (r Rates[Name]) show(name Name) { r[name] = NewRate(r[name].Numerator, r[name].Denominator) }
