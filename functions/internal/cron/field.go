package cron

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// set has a bit for each value of a field.
type set uint64

func (s set) has(value int) bool { return s>>value&1 != 0 }

// unit is what a field counts.
type unit struct {
	name        string
	first, last int
	words       string // that spell the values from first on
}

func (u unit) value(text string) (int, error) {
	if i := slices.Index(strings.Fields(u.words), text); i >= 0 {
		return u.first + i, nil
	}
	n, err := strconv.ParseUint(text, 10, 8)
	if err != nil || int(n) < u.first || int(n) > u.last {
		return 0, fmt.Errorf("the %s must be from %d to %d, not %q", u.name, u.first, u.last, text)
	}
	return int(n), nil
}

// set reads a list of values and ranges, which may have steps and may wrap round.
func (u unit) set(field string) (s set, err error) {
	size := u.last - u.first + 1
	for item := range strings.SplitSeq(field, ",") {
		from, to, step, err := u.span(item)
		if err != nil {
			return 0, err
		}
		for i := 0; i <= (to-from+size)%size; i += step {
			s |= 1 << (u.first + (from-u.first+i)%size)
		}
	}
	return s, nil
}

func (u unit) span(item string) (from, to, step int, err error) {
	bounds, stride, stepped := strings.Cut(item, "/")
	start, end, ranged := strings.Cut(bounds, "-")
	from, to, step = u.first, u.last, 1
	var errs [3]error
	if bounds != "*" {
		if from, errs[0] = u.value(start); ranged {
			to, errs[1] = u.value(end)
		} else if !stepped {
			to = from
		}
	}
	if stepped {
		step, errs[2] = unit{"step", 1, u.last - u.first, ""}.value(stride)
	}
	return from, to, step, cmp.Or(errs[:]...)
}
