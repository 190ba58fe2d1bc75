package namespace_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

func TestIDsAndTitlesAreUnique(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	same(t, len(f.ns.ID), 32)
	for _, c := range []struct {
		id, title string
		err       error
	}{
		{f.ns.ID, "other", namespace.ErrExists},
		{"", "notes", namespace.ErrExists},
		{"", "", namespace.ErrTitle},
		{"a\nb", "other", namespace.ErrID},
		{"<YOUR_ID>", "other", nil},
	} {
		_, err := f.KV.Create(ctx, c.id, c.title, "ada")
		want(t, err, c.err)
	}
	for _, c := range []struct {
		title string
		err   error
	}{{"other", namespace.ErrExists}, {"notes", nil}, {"renamed", nil}} {
		_, err := f.KV.Rename(ctx, f.ns, c.title)
		want(t, err, c.err)
	}
	f.mustPut("k", nil, namespace.Attributes{}) // through the handle from before
	_, err := f.KV.Titled(ctx, "notes")
	want(t, err, namespace.ErrNoNamespace)
	renamed, err := f.KV.Titled(ctx, "renamed")
	want(t, err, nil)
	all, err := f.KV.Namespaces(ctx)
	want(t, err, nil)
	same(t, []string{all[0].ID, all[1].ID, renamed.ID}, []string{"<YOUR_ID>", f.ns.ID, f.ns.ID})
}

func TestThereIsALimitToNamespaces(t *testing.T) {
	f := newFixture(t)
	create := func(i int) error {
		_, err := f.KV.Create(t.Context(), "", fmt.Sprint(i), "ada")
		return err
	}
	for i := 1; i < namespace.MaxNamespaces; i++ {
		want(t, create(i), nil)
	}
	want(t, create(0), namespace.ErrTooMany)
	want(t, errors.Join(f.KV.Remove(t.Context(), f.ns), create(0)), nil)
}

// fill stores more pairs than one commit frees, some of them blobs.
func (f *fixture) fill(a namespace.Attributes) {
	pairs := make([]namespace.Pair, 600)
	for i := range pairs {
		pairs[i] = namespace.Pair{Key: fmt.Sprint(i), Attributes: a}
		if i%100 == 0 {
			pairs[i].Value = noise(20_000)
		}
	}
	want(f.t, f.KV.PutMany(f.t.Context(), f.ns, pairs), nil)
}

func TestExpiryHidesAtOnceAndThenFrees(t *testing.T) {
	f := newFixture(t)
	f.fill(namespace.Attributes{TTL: 60})
	f.mustPut("0", nil, namespace.Attributes{})
	f.mustPut("1", nil, namespace.Attributes{Expiration: time.Now().Unix() + 3600})
	f.Advance(30 * time.Second)
	f.wantValue("2", nil)
	f.Advance(30 * time.Second)
	_, info, err := f.get("2")
	want(t, err, namespace.ErrNoKey)
	same(t, f.keys(namespace.ListOptions{Limit: 1}), []string{"0", "1"})
	_, err = f.put("3", nil, namespace.PutOptions{If: func(current *namespace.Info) error { info = current; return nil }})
	want(t, err, nil)
	same(t, info, nil)

	f.Reopen()
	want(t, f.KV.Maintain(t.Context()), nil)
	f.wantStored(3, 3)
	same(t, f.records(keyspace.Pair, keyspace.Blob, keyspace.Namespace+"e"), 3+1)
}

func TestTheSweeperRunsByItself(t *testing.T) {
	f := newFixture(t)
	f.fill(namespace.Attributes{TTL: 60})
	f.Advance(time.Minute)
	for deadline := time.Now().Add(time.Minute); f.records(keyspace.Pair) > 0 && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	f.wantStored(0, 0)
}

func TestARemovedNamespaceLeavesNothingToItsSuccessor(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.fill(namespace.Attributes{TTL: 60})
	f.wantValue("1", nil)
	want(t, f.KV.Remove(ctx, f.ns), nil)
	successor, err := f.KV.Create(ctx, f.ns.ID, f.ns.Title, "ada")
	want(t, err, nil)

	_, _, getErr := f.get("1")
	_, putErr := f.put("1", nil, namespace.PutOptions{})
	_, listErr := f.KV.List(ctx, f.ns, namespace.ListOptions{})
	for _, err := range []error{getErr, putErr, listErr, f.KV.Remove(ctx, f.ns)} {
		want(t, err, namespace.ErrNoNamespace)
	}
	f.ns = successor
	f.mustPut("1", []byte("new"), namespace.Attributes{})

	f.Advance(time.Minute) // so that both chores meet the same pairs
	f.Reopen()
	want(t, f.KV.Maintain(ctx), nil)
	same(t, f.keys(namespace.ListOptions{}), []string{"1"})
	f.wantStored(len("1new"), 1)
	want(t, errors.Join(f.KV.Remove(ctx, f.ns), f.KV.Maintain(ctx)), nil)
	same(t, f.records(keyspace.Pair, keyspace.Blob, keyspace.Namespace), 2) // the count and the last number
}
