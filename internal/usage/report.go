package usage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/price"
	"github.com/ledgestore/ledge/kvstore/account"
)

const (
	monthLayout = "2006-01"

	// egressCost is a decimal. Sending bytes is free at any volume.
	egressCost json.Number = "0"
)

// ErrMonth means that a query's month is malformed.
var ErrMonth = errors.New("a month must be written YYYY-MM")

// Query selects what a report covers.
type Query struct {
	Bucket string             // "" for every account
	Month  string             // YYYY-MM in UTC, or "" for this month
	Daily  bool               // give each line its days
	Sees   func(Account) bool // nil for everyone's
}

func (q Query) covers(a Account) bool {
	return (q.Bucket == "" || a.Kind == account.Bucket && a.Name == q.Bucket) && (q.Sees == nil || q.Sees(a))
}

// Storage is what was stored over some days.
type Storage struct {
	PeakByteDays int64 `json:"peak_byte_days"` // the sum of each day's peak
	ByteHours    int64 `json:"byte_hours"`
}

func (s *Storage) add(more Storage) {
	s.PeakByteDays, s.ByteHours = s.PeakByteDays+more.PeakByteDays, s.ByteHours+more.ByteHours
}

// Totals is a month's use, beside what is stored now.
type Totals struct {
	StoredBytes int64 `json:"stored_bytes"`
	Objects     int64 `json:"objects"` // in a namespace, keys
	Storage
	Counts
}

// Line is the month of one bucket, key, namespace or script.
type Line struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"` // of a namespace that still exists
	Owner string `json:"owner"`
	Totals
	Days []Day `json:"days,omitempty"`
}

// Day is one day of a line.
type Day struct {
	Date      string `json:"date"`
	PeakBytes int64  `json:"peak_bytes"`
	ByteHours int64  `json:"byte_hours"`
	Counts
}

// Report is the use of a month, and its price. In its totals, bytes are those
// of objects, and operations include the ones that name no bucket.
type Report struct {
	Month string `json:"month"`
	Totals
	EgressCost json.Number     `json:"egress_cost"`
	KVStorage  Storage         `json:"kv_storage"`
	Statement  price.Statement `json:"statement"`

	// Each is in order of name.
	Buckets    []Line `json:"buckets"`
	Namespaces []Line `json:"namespaces"`
	Scripts    []Line `json:"scripts"`
	Keys       []Line `json:"keys"`
}

// Prices returns the prices in force. The file is read each time, so a change needs no restart.
func (m *Meter) Prices() (*price.Book, error) { return price.Load(m.PriceFile) }

// Report returns a month's use up to this instant, on every node. A bucket that
// does not exist and had no use that month is blobstore.ErrNoBucket.
func (m *Meter) Report(ctx context.Context, q Query) (*Report, error) {
	now := m.Now()
	if q.Month == "" {
		q.Month = now.UTC().Format(monthLayout)
	}
	start, err := time.Parse(monthLayout, q.Month)
	if err != nil {
		return nil, fmt.Errorf("%w, not %.40q", ErrMonth, q.Month)
	}
	prices, err := m.Prices()
	if err != nil {
		return nil, err
	}
	m.flushCluster(ctx)
	t := &tally{Query: q, first: account.DayOf(start), end: account.DayOf(start.AddDate(0, 1, 0)), now: now, lines: map[Account]*line{}}
	if err := m.addCounts(ctx, t); err != nil {
		return nil, fmt.Errorf("read usage: %w", err)
	}
	if err := m.addStorage(ctx, t); err != nil {
		return nil, fmt.Errorf("read stored bytes: %w", err)
	}
	if q.Bucket != "" && len(t.lines) == 0 {
		return nil, fmt.Errorf("%w: %.80q", blobstore.ErrNoBucket, q.Bucket)
	}
	r := t.report()
	r.Statement = prices.Statement(price.Use{
		Days: int64(t.end - t.first), Objects: price.Storage(r.Storage), KV: price.Storage(r.KVStorage),
		ClassA: r.ClassA, ClassB: r.ClassB, EgressBytes: r.EgressBytes,
		KVReads: r.KVReads, KVWrites: r.KVWrites, KVDeletes: r.KVDeletes, KVLists: r.KVLists,
		ScriptRequests: r.ScriptRequests, ScriptCPUMicros: r.ScriptCPUMicros,
	})
	return r, nil
}
