package usage

import (
	"context"
	"errors"
	"math/big"

	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/account"
)

const secondsPerHour = 60 * 60

// level is what an account has held since a day began.
type level struct {
	bytes int64
	since account.Day
}

// addStorage adds each day's peak and byte-hours. Only a day with a change has
// a record. Any other held what the next record opens with, or, if none
// follows, what is held now. So nothing need run at midnight, and days when the
// server was off count too.
func (m *Meter) addStorage(ctx context.Context, t *tally) error {
	// This comes first: a change that follows it is in the records.
	levels := map[Account]level{}
	if err := errors.Join(m.addBuckets(ctx, t, levels), m.addNamespaces(ctx, t, levels)); err != nil {
		return err
	}
	cursor, err := m.Meta.Scan(ctx, account.StoredPrefix)
	if err != nil {
		return err
	}
	defer cursor.Close()
	for cursor.Seek(account.StoredPrefix + t.Month); cursor.Valid(); cursor.Next() {
		r, err := account.ParseKey(string(cursor.Key()))
		if err != nil {
			return err
		}
		course, err := kvstore.DecodeCourse(cursor.Value())
		if err != nil {
			return err
		}
		t.addSteady(r.Account, level{course.Opening, levels[r.Account].since}, r.Day)
		t.addCourse(row{r.Day, r.Account}, course)
		levels[r.Account] = level{levels[r.Account].bytes, r.Day + 1}
	}
	for a, l := range levels {
		t.addSteady(a, l, account.DayOf(t.now)+1)
	}
	return cursor.Err()
}

func (m *Meter) addBuckets(ctx context.Context, t *tally, levels map[Account]level) error {
	buckets, err := m.Blobs.Buckets(ctx)
	for _, b := range buckets {
		if a := b.Account(); t.covers(a) {
			stored, err := m.Blobs.Stored(ctx, b)
			if err != nil {
				return err
			}
			l := t.line(a)
			l.StoredBytes, l.Objects, levels[a] = stored.Bytes, stored.Objects, level{bytes: stored.Bytes}
		}
	}
	return err
}

func (m *Meter) addNamespaces(ctx context.Context, t *tally, levels map[Account]level) error {
	if m.Namespaces == nil {
		return nil
	}
	namespaces, err := m.Namespaces.Namespaces(ctx)
	if err != nil {
		return err
	}
	for _, ns := range namespaces {
		if a := ns.Account(); t.covers(a) {
			stored, err := m.Namespaces.Stored(ctx, ns)
			if err != nil {
				return err
			}
			l := t.line(a)
			l.Title, l.StoredBytes, l.Objects, levels[a] = ns.Title, stored.Bytes, stored.Keys, level{bytes: stored.Bytes}
		}
	}
	return nil
}

func (t *tally) addSteady(a Account, l level, until account.Day) {
	for day := max(l.since, t.first); l.bytes > 0 && day < min(until, t.end); day++ {
		t.addCourse(row{day, a}, kvstore.Steady(l.bytes))
	}
}

func (t *tally) addCourse(r row, c kvstore.Course) {
	held := c.Integral(min(t.now.Unix()-r.day.Start().Unix(), account.SecondsPerDay))
	t.add(r, Storage{c.Peak, held.Quo(held, big.NewInt(secondsPerHour)).Int64()}, Counts{})
}
