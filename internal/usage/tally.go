package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/account"
)

// tally is a report being added up.
type tally struct {
	Query
	first, end account.Day // of the month, and of the next
	now        time.Time
	lines      map[Account]*line
}

type line struct {
	Line
	days map[account.Day]*Day // if they were asked for
}

// line gives a name one line for each owner, even if it was deleted and made again.
func (t *tally) line(a Account) *line {
	a.ID = 0
	l := t.lines[a]
	if l == nil {
		l = &line{Line{Name: a.Name, Owner: a.Owner}, map[account.Day]*Day{}}
		t.lines[a] = l
	}
	return l
}

func (t *tally) add(r row, s Storage, c Counts) {
	if r.day < t.first || r.day >= t.end || !t.covers(r.Account) {
		return
	}
	l := t.line(r.Account)
	l.Storage.add(s)
	l.Counts.add(c)
	if !t.Daily {
		return
	}
	d := l.days[r.day]
	if d == nil {
		d = &Day{Date: r.day.String()}
		l.days[r.day] = d
	}
	d.PeakBytes, d.ByteHours = d.PeakBytes+s.PeakByteDays, d.ByteHours+s.ByteHours
	d.add(c)
}

func (m *Meter) addCounts(ctx context.Context, t *tally) error {
	// The cursors are opened at the moment that unsaved is read, and walked
	// without the lock, so that a long report does not hold up a flush.
	m.mu.Lock()
	m.collect()
	for r, c := range m.unsaved {
		t.add(r, Storage{}, *c)
	}
	moment, err := m.Meta.Scan(ctx, account.StoredPrefix)
	m.mu.Unlock()
	if err != nil {
		return err
	}
	defer moment.Close()
	for _, kind := range []account.Kind{account.Bucket, account.Namespace, account.Script, account.Key} {
		if err := t.addCounters(moment.Beside(kind.CounterPrefix() + t.Month)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) addCounters(cursor *kvstore.Cursor) error {
	defer cursor.Close()
	for cursor.Seek(""); cursor.Valid(); cursor.Next() {
		r, c, err := decodeCounter(cursor.Entry())
		if err != nil {
			return err
		}
		t.add(r, Storage{}, c)
	}
	return cursor.Err()
}

// report totals each thing where it happened. Keys and scripts show the same
// operations again, by who asked.
func (t *tally) report() *Report {
	r := &Report{Month: t.Month, EgressCost: egressCost, Buckets: []Line{}, Namespaces: []Line{}, Scripts: []Line{}, Keys: []Line{}}
	byName := func(a, b Account) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Owner, b.Owner)) }
	for _, a := range slices.SortedFunc(maps.Keys(t.lines), byName) {
		l := t.lines[a].finish()
		switch a.Kind {
		case account.Bucket:
			r.StoredBytes, r.Objects = r.StoredBytes+l.StoredBytes, r.Objects+l.Objects
			r.Storage.add(l.Storage)
			r.Counts.add(l.Counts)
			if a.Name != "" {
				r.Buckets = append(r.Buckets, l)
			}
		case account.Namespace:
			r.KVStorage.add(l.Storage)
			r.Counts.add(Counts{KVReads: l.KVReads, KVWrites: l.KVWrites, KVDeletes: l.KVDeletes, KVLists: l.KVLists})
			r.Namespaces = append(r.Namespaces, l)
		case account.Script:
			r.Counts.add(Counts{ScriptRequests: l.ScriptRequests, ScriptCPUMicros: l.ScriptCPUMicros})
			r.Scripts = append(r.Scripts, l)
		case account.Key:
			r.Keys = append(r.Keys, l)
		}
	}
	return r
}

func (l *line) finish() Line {
	for _, day := range slices.Sorted(maps.Keys(l.days)) {
		l.Days = append(l.Days, *l.days[day])
	}
	return l.Line
}
