package simulation

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	namespaceKind = "namespace"
	pairKind      = "pair"
)

// inNamespace runs fn on some existing thing of a kind, if there is one.
func (w *world) inNamespace(kind string, fn func(*namespace.Namespace, name) error) error {
	names := w.now.names(kind)
	if len(names) == 0 {
		return nil
	}
	n := pick(w, names...)
	ns, err := w.kv.Namespace(w.ctx, n.bucket)
	if err != nil {
		return err
	}
	return fn(ns, n)
}

// nameNamespace creates a namespace, or renames it.
func (w *world) nameNamespace() error {
	n, f := name{kind: namespaceKind, bucket: pick(w, "kv1", "kv2")}, fact{note: fmt.Sprint(w.random.Uint64())}
	ns, err := w.kv.Namespace(w.ctx, n.bucket)
	if errors.Is(err, namespace.ErrNoNamespace) {
		_, err = w.kv.Create(w.ctx, n.bucket, f.note, "owner")
	} else if err == nil {
		_, err = w.kv.Rename(w.ctx, ns, f.note)
	}
	return w.commit(err, func(s state) { s[n] = f })
}

func (w *world) removeNamespace() error {
	return w.inNamespace(namespaceKind, func(ns *namespace.Namespace, _ name) error {
		return w.commit(w.kv.Remove(w.ctx, ns), func(s state) {
			maps.DeleteFunc(s, func(n name, _ fact) bool { return n.bucket == ns.ID })
		})
	})
}

func (w *world) newPair(ns *namespace.Namespace, value []byte) (namespace.Pair, func(state)) {
	p := namespace.Pair{Key: w.newKey(), Value: value}
	p.Metadata, p.TTL = fmt.Append(nil, w.random.Uint32()), pick[int64](w, 0, 0, 60, 180)
	f := fact{size: int64(len(value)), crc: crc32.ChecksumIEEE(value), note: string(p.Metadata)}
	if p.TTL != 0 {
		f.expires = w.kvTime.Unix() + p.TTL
	}
	return p, func(s state) { s[name{kind: pairKind, bucket: ns.ID, key: p.Key}] = f }
}

func (w *world) putPair() error {
	if len(w.now.names(namespaceKind)) == 0 {
		return w.nameNamespace()
	}
	return w.inNamespace(namespaceKind, func(ns *namespace.Namespace, _ name) error {
		p, change := w.newPair(ns, w.newBody())
		size := pick(w, int64(len(p.Value)), -1)
		_, err := w.kv.Put(w.ctx, ns, p.Key, bytes.NewReader(p.Value), size, namespace.PutOptions{Attributes: p.Attributes})
		return w.commit(err, change)
	})
}

// putPairs has at most one blob: more would race, and a seed would not replay.
func (w *world) putPairs() error {
	return w.inNamespace(namespaceKind, func(ns *namespace.Namespace, _ name) error {
		first, changeFirst := w.newPair(ns, w.newBody())
		second, changeSecond := w.newPair(ns, w.cut(100))
		return w.commit(w.kv.PutMany(w.ctx, ns, []namespace.Pair{first, second}), func(s state) {
			changeFirst(s)
			changeSecond(s)
		})
	})
}

func (w *world) deletePair() error {
	return w.inNamespace(pairKind, func(ns *namespace.Namespace, n name) error {
		return w.commit(w.kv.Delete(w.ctx, ns, n.key, nil), func(s state) { delete(s, n) })
	})
}

// passAMinute expires pairs in every state that the store may be in.
func (w *world) passAMinute() error {
	w.kvTime = w.kvTime.Add(time.Minute)
	for _, s := range append([]state{w.now}, w.doubts...) {
		maps.DeleteFunc(s, func(_ name, f fact) bool { return f.expires != 0 && f.expires <= w.kvTime.Unix() })
	}
	return nil
}

func (w *world) observeNamespaces(found state) error {
	namespaces, err := w.kv.Namespaces(w.ctx)
	if err != nil {
		return err
	}
	for _, ns := range namespaces {
		found[name{kind: namespaceKind, bucket: ns.ID}] = fact{note: ns.Title}
		if err := errors.Join(w.observePairs(ns, found), w.checkTotals(ns)); err != nil {
			return fmt.Errorf("namespace %s: %w", ns.ID, err)
		}
	}
	return nil
}

func (w *world) observePairs(ns *namespace.Namespace, found state) error {
	for opts, more := (namespace.ListOptions{Limit: pageSize}), true; more; more = opts.Cursor != "" {
		page, err := w.kv.List(w.ctx, ns, opts)
		if err != nil {
			return err
		}
		for _, listed := range page.Keys {
			v, err := w.kv.Get(w.ctx, ns, listed.Key)
			if err != nil {
				return err
			}
			crc := crc32.NewIEEE()
			size, err := v.WriteTo(crc)
			if err := errors.Join(err, v.Close()); err != nil {
				return err
			}
			if v.ETag != listed.ETag || size != listed.Size {
				return fmt.Errorf("%w: %+v is listed as %+v", errWrong, v.Info, listed)
			}
			found[name{kind: pairKind, bucket: ns.ID, key: v.Key}] = fact{size: size, crc: crc.Sum32(), note: string(v.Metadata), expires: v.Expiration}
		}
		opts.Cursor = page.Cursor
	}
	return nil
}

// checkTotals turns the clock back, since a pair counts until it is swept.
func (w *world) checkTotals(ns *namespace.Namespace) error {
	defer func(now time.Time) { w.kvTime = now }(w.kvTime)
	w.kvTime = time.Time{}
	page, listErr := w.kv.List(w.ctx, ns, namespace.ListOptions{})
	want := namespace.Stored{Keys: int64(len(page.Keys))}
	for _, p := range page.Keys {
		want.Bytes += p.Size + int64(len(p.Key)+len(p.Metadata))
	}
	got, err := w.kv.Stored(w.ctx, ns)
	if err = errors.Join(listErr, err); err == nil && got != want {
		err = fmt.Errorf("%w: it counts %+v and holds %+v", errWrong, got, want)
	}
	return err
}

func (w *world) checkNoKVIsLeft() (err error) {
	for _, prefix := range []string{keyspace.Pair, keyspace.Namespace} {
		err = errors.Join(err, w.meta.Each(w.ctx, prefix, func(e kvstore.Entry) error {
			if e.Key == keyspace.Namespace+"i" || e.Key == keyspace.Namespace+"c" && kvstore.Counter(e.Value) == 0 {
				return nil
			}
			return fmt.Errorf("an empty store keeps the record %q", e.Key)
		}))
	}
	return err
}
