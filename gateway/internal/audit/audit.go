// Package audit keeps a log of who tried to change how the store is set up.
//
// An entry is committed before its change begins, and again with the outcome
// before the answer leaves. So a crash can leave an outcome unknown, but no
// change unrecorded. A store that takes no writes must still be mended, so
// there the change goes ahead, and its entry goes to the server's log instead.
package audit

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// ErrCursor means that a query's cursor did not come from a page.
var ErrCursor = errors.New("the cursor is not one that the audit log gave out")

// Log is safe for concurrent use, and many may share one store.
type Log struct {
	meta *kvstore.Store
	log  *slog.Logger
}

// New returns the log in meta.
func New(meta *kvstore.Store, log *slog.Logger) *Log { return &Log{meta: meta, log: log} }

// keyAt sorts later times first, since that is how the log is read.
func keyAt(t time.Time) string {
	return fmt.Sprintf("%s%016x", keyspace.Audit, math.MaxInt64-t.UnixNano())
}

func (l *Log) put(ctx context.Context, e adminapi.AuditEntry) error {
	value, err := json.Marshal(e)
	if err != nil {
		return err
	}
	var txn kvstore.Txn
	txn.Put(keyAt(e.Time)+e.RequestID, value)
	return l.meta.Commit(context.WithoutCancel(ctx), &txn)
}

// List returns up to q.Limit entries, newest first.
func (l *Log) List(ctx context.Context, q adminapi.AuditQuery) (adminapi.AuditPage, error) {
	page := adminapi.AuditPage{Entries: []adminapi.AuditEntry{}}
	if _, err := hex.DecodeString(q.Cursor); err != nil || len(q.Cursor) >= kvstore.MaxKeyBytes {
		return page, ErrCursor
	}
	cursor, err := l.meta.Scan(ctx, keyspace.Audit)
	if err != nil {
		return page, err
	}
	defer cursor.Close()
	for cursor.Seek(keyspace.Audit + q.Cursor); cursor.Valid() && ctx.Err() == nil; cursor.Next() {
		var e adminapi.AuditEntry
		if err := json.Unmarshal(cursor.Value(), &e); err != nil {
			return page, fmt.Errorf("read the audit entry %q: %w", cursor.Key(), err)
		}
		switch {
		case e.Time.Before(q.Since):
			return page, nil
		case !selects(q, e):
		case len(page.Entries) == q.Limit:
			page.Cursor = string(cursor.Key()[len(keyspace.Audit):])
			return page, nil
		default:
			page.Entries = append(page.Entries, e)
		}
	}
	return page, errors.Join(cursor.Err(), ctx.Err())
}

func selects(q adminapi.AuditQuery, e adminapi.AuditEntry) bool {
	if q.User != "" && e.User != q.User {
		return false
	}
	fields := slices.AppendSeq([]string{e.Operation, e.Target, e.AccessKey, e.RequestID}, maps.Values(e.Details))
	return slices.ContainsFunc(fields, func(field string) bool {
		return strings.Contains(strings.ToLower(field), strings.ToLower(q.Match))
	})
}
