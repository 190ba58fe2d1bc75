// Package account names what use is counted for, and keeps the daily record of
// what each stores. It lies beneath the stores, which write that record in
// their own commits.
package account

import (
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// Kind is a kind of account. Its values are part of the disk format.
type Kind byte

// The kinds.
const (
	Bucket    Kind = 'b'
	Key       Kind = 'k'
	Namespace Kind = 'n'
	Script    Kind = 's'
)

// Account is one bucket, access key, namespace or script. Every record carries
// all of it, so that use is still shown, to its owner, after a deletion.
type Account struct {
	Kind  Kind
	ID    uint64 // of a bucket or a namespace
	Name  string // for a namespace its public id, which a rename keeps
	Owner string // a user
}

// SecondsPerDay is the length of a Day.
const SecondsPerDay = 24 * 60 * 60

// Day counts days since 1970, in UTC.
type Day int64

// DayOf returns the day that t falls on.
func DayOf(t time.Time) Day { return Day(t.Unix() / SecondsPerDay) }

// Start returns the day's first moment.
func (d Day) Start() time.Time { return time.Unix(int64(d)*SecondsPerDay, 0).UTC() }

// String returns the day as YYYY-MM-DD.
func (d Day) String() string { return d.Start().Format(time.DateOnly) }

// StoredPrefix leads the keys of the records that Track writes, whose Field is
// the account's kind. Counters are under CounterPrefix.
const StoredPrefix = keyspace.Usage + "g"

// CounterPrefix leads the keys of the counters of k's accounts.
func (k Kind) CounterPrefix() string { return keyspace.Usage + string(rune(k)) }

// Track makes txn keep the day's peak and byte-seconds of the counter of stored
// bytes under key. Call it once in each transaction that adds to that counter
// or deletes it.
func (a Account) Track(txn *kvstore.Txn, key string, now time.Time) {
	txn.Track(key, Record{a, DayOf(now), byte(a.Kind)}.Key(StoredPrefix), now.Unix()%SecondsPerDay)
}

// Record names one figure of an account's day.
type Record struct {
	Account
	Day   Day
	Field byte
}

const (
	dayOffset   = len(StoredPrefix)
	idOffset    = dayOffset + len(time.DateOnly)
	fieldOffset = idOffset + 8
	nameOffset  = fieldOffset + 1
)

// Key returns r's key under prefix. The day leads, so that a month is one scan.
func (r Record) Key(prefix string) string {
	key := r.Day.Start().AppendFormat(append(make([]byte, 0, 128), prefix...), time.DateOnly)
	key = append(binary.BigEndian.AppendUint64(key, r.ID), r.Field)
	return string(append(append(append(key, r.Name...), 0), r.Owner...))
}

// ParseKey is the inverse of Key.
func ParseKey(key string) (Record, error) {
	if len(key) < nameOffset {
		return Record{}, fmt.Errorf("malformed usage key %q", key)
	}
	day, err := time.Parse(time.DateOnly, key[dayOffset:idOffset])
	if err != nil {
		return Record{}, fmt.Errorf("malformed usage key %q: %w", key, err)
	}
	r := Record{Day: DayOf(day), Field: key[fieldOffset]}
	r.Kind, r.ID = Kind(key[dayOffset-1]), binary.BigEndian.Uint64([]byte(key[idOffset:fieldOffset]))
	r.Name, r.Owner, _ = strings.Cut(key[nameOffset:], "\x00")
	if strings.HasPrefix(key, StoredPrefix) {
		r.Kind = Kind(r.Field)
	}
	return r, nil
}
