package price

import (
	"fmt"
	"math/big"
	"strings"
)

// Cents is an amount of money. In JSON it is a decimal number, such as 14.85.
type Cents int64

func (c Cents) String() string { return big.NewRat(int64(c), 100).FloatString(2) }

// MarshalJSON writes the amount with two decimals.
func (c Cents) MarshalJSON() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalJSON is the inverse of MarshalJSON.
func (c *Cents) UnmarshalJSON(text []byte) error {
	digits, negative := strings.CutPrefix(string(text), "-")
	amount, err := decimal(digits)
	if err != nil {
		return err
	}
	if *c = toCents(amount); negative {
		*c = -*c
	}
	return nil
}

// toCents rounds an amount that is not negative, halves upwards.
func toCents(amount *big.Rat) Cents {
	cents := new(big.Rat).Mul(amount, big.NewRat(100, 1))
	cents.Add(cents, big.NewRat(1, 2))
	return Cents(new(big.Int).Quo(cents.Num(), cents.Denom()).Int64())
}

const maxDecimalBytes = 20

// decimal parses digits with at most one point. An exponent could ask for any amount of memory.
func decimal(text string) (*big.Rat, error) {
	if len(text) <= maxDecimalBytes && strings.Trim(text, "0123456789.") == "" {
		if value, ok := new(big.Rat).SetString(text); ok {
			return value, nil
		}
	}
	return nil, fmt.Errorf("%.30q is not a plain decimal, such as 0.015, of at most %d characters", text, maxDecimalBytes)
}
