package usage

import (
	"fmt"

	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/account"
)

// use is what requests count under: one entry serves both of their accounts.
type use struct {
	day    account.Day
	of, by Account
}

// row is one account on one day, as it is stored.
type row struct {
	day account.Day
	Account
}

func (r row) key(field int) string {
	return account.Record{Account: r.Account, Day: r.day, Field: byte(field)}.Key(r.Kind.CounterPrefix())
}

func decodeCounter(e kvstore.Entry) (row, Counts, error) {
	var c Counts
	r, err := account.ParseKey(e.Key)
	if err != nil {
		return row{}, c, err
	}
	fields := c.fields()
	if int(r.Field) >= len(fields) {
		return row{}, c, fmt.Errorf("usage key %q names no counter", e.Key)
	}
	*fields[r.Field] = kvstore.Counter(e.Value)
	return row{r.Day, r.Account}, c, nil
}

type sums[K comparable] map[K]*Counts

func (s sums[K]) of(key K) *Counts {
	sum := s[key]
	if sum == nil {
		sum = new(Counts)
		s[key] = sum
	}
	return sum
}
