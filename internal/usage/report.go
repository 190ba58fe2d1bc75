package usage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	monthLayout = "2006-01"

	// egressCost is a decimal in US dollars. Sending bytes is free at any volume.
	egressCost json.Number = "0"
)

// ErrMonth means that a query's month is malformed.
var ErrMonth = errors.New("a month must be written YYYY-MM")

// Query selects what a report covers.
type Query struct {
	Bucket string // "" for all
	Month  string // YYYY-MM in UTC, or "" for this month
}

// Totals is a month's use, beside what is stored now.
type Totals struct {
	StoredBytes int64 `json:"stored_bytes"`
	Objects     int64 `json:"objects"`
	Counts
	EgressCost json.Number `json:"egress_cost"`
}

// BucketTotals is one bucket's line in a report.
type BucketTotals struct {
	Bucket string `json:"bucket"`
	Totals
}

// Report is the use of a month. Its totals also include the operations that
// name no bucket, unless the query chose one.
type Report struct {
	Month string `json:"month"`
	Totals
	Buckets []BucketTotals `json:"buckets"` // by name
}

// Report returns a month's use up to this instant. It writes nothing. A bucket
// that does not exist and had no use that month is blobstore.ErrNoBucket.
func (m *Meter) Report(ctx context.Context, q Query) (*Report, error) {
	if q.Month == "" {
		q.Month = m.Now().UTC().Format(monthLayout)
	}
	if _, err := time.Parse(monthLayout, q.Month); err != nil {
		return nil, fmt.Errorf("%w, not %q", ErrMonth, q.Month)
	}
	t := tally{Query: q, lines: map[string]Totals{}}
	if err := m.addCounts(ctx, t); err != nil {
		return nil, fmt.Errorf("read usage: %w", err)
	}
	if err := m.addStored(ctx, t); err != nil {
		return nil, fmt.Errorf("read stored bytes: %w", err)
	}
	if q.Bucket != "" && len(t.lines) == 0 {
		return nil, fmt.Errorf("%w: %q", blobstore.ErrNoBucket, q.Bucket)
	}
	return t.report(), nil
}

func (m *Meter) addCounts(ctx context.Context, t tally) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.collect()
	for r, c := range m.unsaved {
		if strings.HasPrefix(r.day.String(), t.Month) {
			t.add(r.Name, Totals{Counts: *c})
		}
	}
	return m.Meta.Each(ctx, "Ub"+t.Month, func(e kvstore.Entry) error {
		r, c, err := decodeCounter(e)
		t.add(r.Name, Totals{Counts: c})
		return err
	})
}

func (m *Meter) addStored(ctx context.Context, t tally) error {
	buckets, err := m.Blobs.Buckets(ctx)
	if err != nil {
		return err
	}
	for _, b := range buckets {
		if !t.covers(b.Name) {
			continue
		}
		stored, err := m.Blobs.Stored(ctx, b)
		if err != nil {
			return err
		}
		t.add(b.Name, Totals{StoredBytes: stored.Bytes, Objects: stored.Objects})
	}
	return nil
}

// tally is a report being added up, by bucket name.
type tally struct {
	Query
	lines map[string]Totals
}

func (t tally) covers(bucket string) bool { return t.Bucket == "" || t.Bucket == bucket }

func (t tally) add(bucket string, more Totals) {
	if t.covers(bucket) {
		t.lines[bucket] = t.lines[bucket].plus(more)
	}
}

func (t tally) report() *Report {
	r := &Report{Month: t.Month, Totals: Totals{EgressCost: egressCost}, Buckets: []BucketTotals{}}
	for _, name := range slices.Sorted(maps.Keys(t.lines)) {
		r.Totals = r.plus(t.lines[name])
		if name != "" {
			r.Buckets = append(r.Buckets, BucketTotals{Bucket: name, Totals: t.lines[name]})
		}
	}
	return r
}

func (t Totals) plus(other Totals) Totals {
	return Totals{
		StoredBytes: t.StoredBytes + other.StoredBytes,
		Objects:     t.Objects + other.Objects,
		Counts:      t.Counts.plus(other.Counts),
		EgressCost:  egressCost,
	}
}
