package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// KV serves a KVNamespace.
type KV struct {
	Gate              *kvgate.Gate
	Script, Namespace string
	Shared            bool             // other nodes write too
	Near              *nearcache.Cache // nil unless this is an edge node
	Log               *slog.Logger
}

// Serve implements host.Binding. A failure is worded as on Cloudflare, where
// scripts look for the status in it.
func (k KV) Serve(ctx context.Context, op host.Operation) (host.Outcome, error) {
	out, err := k.route(ctx, op)
	if err == nil {
		return out, nil
	}
	status := kvgate.Status(err)
	if errors.Is(err, errArgument) || status == http.StatusInternalServerError && cutShort(err) {
		status = http.StatusBadRequest
	} else if status == http.StatusInternalServerError {
		err = conceal(ctx, k.Log, op, err)
	}
	return out, fmt.Errorf("KV %.40s failed: %d %w", strings.ToUpper(op.Method), status, err)
}

// cutShort reports whether a value's stream broke, as against the store.
func cutShort(err error) bool {
	broke := errors.Is(err, errValue) || errors.Is(err, io.ErrUnexpectedEOF)
	return broke && !errors.Is(err, kvstore.ErrCorrupt) && !errors.Is(err, kvstore.ErrUnknown)
}

func (k KV) route(ctx context.Context, op host.Operation) (host.Outcome, error) {
	if k.Shared { // one look at the feed serves the whole call, and an edge node needs none
		ctx = k.Near.Allow(kvstore.AsOf(ctx, time.Now()), nearcache.MaxAge)
	}
	session, err := k.Gate.ForScript(ctx, k.Script, k.Namespace)
	if err != nil {
		return host.Outcome{}, err
	}
	switch s := (kvSession{session, k.Near}); op.Method {
	case wire.KVGet:
		return with(ctx, op, s.get)
	case wire.KVPut:
		return with(ctx, op, s.put)
	case wire.KVDelete:
		return with(ctx, op, s.delete)
	case wire.KVList:
		return with(ctx, op, s.list)
	}
	return unknownMethod(op)
}

type kvSession struct {
	*kvgate.Session
	near *nearcache.Cache
}

// get only opens the values, so that the server never holds a bulk read in memory.
func (s kvSession) get(ctx context.Context, read wire.KVRead, _ host.Operation) (host.Outcome, error) {
	if ttl := read.CacheSeconds; ttl > 0 && ttl < int64(nearcache.MaxAge/time.Second) {
		ctx = s.near.Allow(ctx, time.Duration(ttl)*time.Second)
	}
	keys := read.Keys
	if len(keys) == 0 || len(keys) > limits.BulkReadKeys {
		return host.Outcome{}, fmt.Errorf("%w: a read takes 1 to %d keys", errArgument, limits.BulkReadKeys)
	}
	for _, key := range keys {
		if err := namespace.CheckKey(key); err != nil {
			return host.Outcome{}, err
		}
	}
	entries := make([]*wire.KVEntry, len(keys))
	var opened values
	var total int64
	for i, key := range keys {
		value, err := s.Get(ctx, key)
		if errors.Is(err, namespace.ErrNoKey) {
			continue
		}
		if err != nil {
			return host.Outcome{}, errors.Join(err, opened.Close())
		}
		opened, entries[i] = append(opened, value), &wire.KVEntry{Size: value.Size, Metadata: string(value.Metadata)}
		if total += value.Size; total > kvgate.MaxBulkReadBytes {
			err = fmt.Errorf("%w: %d MiB is the limit", kvgate.ErrReadTooLarge, kvgate.MaxBulkReadBytes>>20)
			return host.Outcome{}, errors.Join(err, opened.Close())
		}
	}
	out := host.Outcome{Value: entries, Body: &opened, Length: total, Wanted: true}
	if len(opened) == 1 {
		out.Body = opened[0] // with its fast way to a socket
	}
	return out, nil
}

// values reads open values end to end.
type values []*kvgate.Value

func (v *values) Read(p []byte) (int, error) {
	if len(*v) == 0 {
		return 0, io.EOF
	}
	n, err := (*v)[0].Read(p)
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure, not an end
		err, *v = (*v)[0].Close(), (*v)[1:]
	}
	return n, err
}

func (v *values) Close() (err error) {
	for _, value := range *v {
		err = errors.Join(err, value.Close())
	}
	return err
}

func (s kvSession) put(ctx context.Context, w wire.KVWrite, op host.Operation) (host.Outcome, error) {
	var options namespace.PutOptions
	if w.Metadata != "" {
		options.Metadata = []byte(w.Metadata)
	}
	// The store takes zero for "never", which a script that gives one does not mean.
	switch {
	case w.TTL != nil && *w.TTL <= 0:
		return host.Outcome{}, fmt.Errorf("%w: it must be at least %d seconds", namespace.ErrTTL, namespace.MinTTLSeconds)
	case w.TTL != nil:
		options.TTL = *w.TTL
	case w.Expiration != nil && *w.Expiration <= 0:
		return host.Outcome{}, fmt.Errorf("%w: it must be at least %d seconds from now", namespace.ErrExpiration, namespace.MinTTLSeconds)
	case w.Expiration != nil:
		options.Expiration = *w.Expiration
	}
	_, err := s.Put(ctx, w.Key, valueOf(op), op.Length, options)
	return host.Outcome{}, err
}

func (s kvSession) delete(ctx context.Context, keys [1]string, _ host.Operation) (host.Outcome, error) {
	return host.Outcome{}, s.Delete(ctx, keys[0], nil)
}

func (s kvSession) list(ctx context.Context, l wire.Listing, _ host.Operation) (host.Outcome, error) {
	if l.Limit != nil && *l.Limit <= 0 {
		l.Limit = nil // as on Cloudflare
	}
	limit, err := pageSize(l.Limit, namespace.MaxPageKeys)
	if err != nil {
		return host.Outcome{}, err
	}
	found, err := s.List(ctx, namespace.ListOptions{Prefix: l.Prefix, Cursor: l.Cursor, Limit: limit})
	page := wire.KVPage{Entries: make([]wire.KVEntry, len(found.Keys)), Cursor: found.Cursor}
	for i, info := range found.Keys {
		page.Entries[i] = wire.KVEntry{Key: info.Key, Metadata: string(info.Metadata), Expiration: info.Expiration}
	}
	return host.Outcome{Value: page}, err
}
