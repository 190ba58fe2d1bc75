package number

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Decimal is an exact number: 0.digits times ten to the power of point.
type Decimal struct {
	negative bool
	digits   string // with no zeros at either end, so empty for zero
	point    int
	special  string // "nan" or "infinity"
}

// FromFloat takes the shortest decimal that means x, so 1.005 rounds up.
func FromFloat(x float64) Decimal {
	switch {
	case math.IsNaN(x):
		return Decimal{special: "nan"}
	case math.IsInf(x, 0):
		return Decimal{special: "infinity", negative: x < 0}
	}
	d, _ := Parse(strconv.FormatFloat(x, 'e', -1, 64)) // always within the limit
	return d
}

// Parse reads text that is known to be a decimal literal.
func Parse(text string) (Decimal, error) {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(strings.TrimLeft(mantissa, "+-"), ".")
	power, _ := strconv.ParseInt(exponent, 10, 32) // 0 if missing, and the nearest if too large
	if int64(len(whole+fraction))+max(power, -power) > limits.NumberDigits {
		return Decimal{}, fmt.Errorf("a number may have at most %d digits", limits.NumberDigits)
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	d := Decimal{negative: strings.HasPrefix(text, "-")}
	return d.with(digits, len(digits)-len(fraction)+int(power)), nil
}

func (d Decimal) with(digits string, point int) Decimal {
	if d.digits, d.point = strings.TrimRight(digits, "0"), point; d.digits == "" {
		d.point = 1
	}
	return d
}

func (d Decimal) shifted(powers int) Decimal { return d.with(d.digits, d.point+powers) }

// round keeps a number of leading digits, which may be none or fewer.
func (d Decimal) round(keep int, mode string) Decimal {
	if keep >= len(d.digits) || d.digits == "" {
		return d
	}
	kept := d.digits[:max(keep, 0)]
	if !d.roundsAway(keep, mode) {
		return d.with(kept, d.point)
	}
	if kept = strings.TrimRight(kept, "9"); kept == "" {
		return d.with("1", d.point+1-min(keep, 0))
	}
	return d.with(kept[:len(kept)-1]+string(rune(kept[len(kept)-1]+1)), d.point)
}

func (d Decimal) roundsAway(keep int, mode string) bool {
	if strings.HasPrefix(mode, "half") && (keep < 0 || d.digits[keep:] != "5") {
		return keep >= 0 && d.digits[keep] >= '5'
	}
	switch mode {
	case "ceil", "halfCeil":
		return !d.negative
	case "floor", "halfFloor":
		return d.negative
	case "halfEven":
		return keep > 0 && d.digits[keep-1]%2 == 1
	}
	return mode == "expand" || mode == "halfExpand"
}

// Precision is the options that decide which digits are shown.
type Precision struct {
	MinInteger                     int
	MinFraction, MaxFraction       int
	MinSignificant, MaxSignificant int    // 0 if only fraction digits count
	Priority                       string // "auto", "morePrecision" or "lessPrecision"
	Mode                           string
	StripIfInteger                 bool
}

// shown is a number's digits as they will be written.
type shown struct {
	Decimal
	whole, fraction string
}

func (p *Precision) apply(d Decimal) shown {
	significant := p.MaxSignificant > 0
	if significant && p.Priority != "auto" {
		significant = (p.MaxSignificant >= d.point+p.MaxFraction) == (p.Priority == "morePrecision")
	}
	s, places := shown{}, p.MinFraction
	if significant {
		s.Decimal = d.round(p.MaxSignificant, p.Mode)
		places = p.MinSignificant - s.point
	} else {
		s.Decimal = d.round(d.point+p.MaxFraction, p.Mode)
	}
	split := max(s.point, 0)
	all := zeros(-s.point) + s.digits + zeros(split-len(s.digits))
	s.whole, s.fraction = zeros(p.MinInteger-split)+all[:split], all[split:]
	if s.fraction != "" || !p.StripIfInteger {
		s.fraction += zeros(places - len(s.fraction))
	}
	return s
}

func zeros(n int) string { return strings.Repeat("0", max(n, 0)) }
