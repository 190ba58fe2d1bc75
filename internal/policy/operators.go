package policy

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// test compares a request's value with one operand of a condition.
type test struct {
	passes func(r *Request, value string) bool
	narrow bool // few values pass
}

// operator compiles an operand.
type operator func(operand string) (test, error)

// operator returns the positive form of the named operator, or nil.
func (d dialect) operator(name string) (_ operator, negated bool) {
	switch name {
	case "StringEquals", "StringNotEquals":
		return dialect{variables: d.variables}.like, name == "StringNotEquals"
	case "StringEqualsIgnoreCase", "StringNotEqualsIgnoreCase":
		return dialect{variables: d.variables}.equalFold, name == "StringNotEqualsIgnoreCase"
	case "StringLike", "StringNotLike", "ArnEquals", "ArnNotEquals", "ArnLike", "ArnNotLike":
		return d.like, strings.Contains(name, "Not")
	case "IpAddress", "NotIpAddress":
		return inNetwork, name == "NotIpAddress"
	case "Bool":
		return sameBool, false
	case "BinaryEquals":
		return sameBytes, false
	}
	if relation, ok := strings.CutPrefix(name, "Numeric"); ok {
		return ordered(relation, parseNumber, cmp.Compare[float64])
	}
	if relation, ok := strings.CutPrefix(name, "Date"); ok {
		return ordered(relation, parseDate, time.Time.Compare)
	}
	return nil, false
}

func (d dialect) like(operand string) (test, error) {
	t, err := d.template(operand)
	return test{passes: t.matches, narrow: t.fixed()}, err
}

func (d dialect) equalFold(operand string) (test, error) {
	t, err := d.template(operand)
	return test{narrow: t.fixed(), passes: func(r *Request, value string) bool {
		want, ok := t.expand(r)
		return ok && strings.EqualFold(string(want), value)
	}}, err
}

func inNetwork(operand string) (test, error) {
	network, err := netip.ParsePrefix(operand)
	if address, addressErr := netip.ParseAddr(operand); addressErr == nil {
		network, err = address.Prefix(address.BitLen())
	}
	if err != nil {
		return test{}, fmt.Errorf("%.64q is not an address or a network", operand)
	}
	// S3 calls a network public if it is wider than /8, or /32 in IPv6.
	return test{narrow: network.Bits() >= network.Addr().BitLen()/4, passes: func(_ *Request, value string) bool {
		address, err := netip.ParseAddr(value)
		return err == nil && network.Contains(address)
	}}, nil
}

func sameBool(operand string) (test, error) {
	want, err := strconv.ParseBool(operand)
	if err != nil {
		return test{}, fmt.Errorf("%.64q is not true or false", operand)
	}
	return test{passes: func(_ *Request, value string) bool { return strings.EqualFold(value, strconv.FormatBool(want)) }}, nil
}

func sameBytes(operand string) (test, error) {
	want, err := base64.StdEncoding.DecodeString(operand)
	return test{passes: func(_ *Request, value string) bool { return value == string(want) }}, err
}

func ordered[T any](relation string, parse func(string) (T, error), compare func(a, b T) int) (_ operator, negated bool) {
	var least, most int // of the results of compare that pass
	switch relation {
	case "Equals", "NotEquals":
	case "LessThan":
		least, most = -1, -1
	case "LessThanEquals":
		least = -1
	case "GreaterThan":
		least, most = 1, 1
	case "GreaterThanEquals":
		most = 1
	default:
		return nil, false
	}
	return func(operand string) (test, error) {
		want, err := parse(operand)
		return test{passes: func(_ *Request, value string) bool {
			got, err := parse(value)
			order := compare(got, want)
			return err == nil && least <= order && order <= most
		}}, err
	}, relation == "NotEquals"
}

func parseNumber(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) {
		return 0, fmt.Errorf("%.64q is not a number", text)
	}
	return n, nil
}

func parseDate(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", time.DateOnly, "2006-01"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	seconds, err := strconv.ParseInt(text, 10, 40)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.64q is not a date in ISO 8601 or in seconds since 1970", text)
	}
	return time.Unix(seconds, 0), nil
}
