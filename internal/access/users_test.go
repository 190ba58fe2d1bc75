package access

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/storetest"
)

func TestAKeyLastsUntilItIsRevoked(t *testing.T) {
	ctx, stack := t.Context(), storetest.New(t)
	spec := KeySpec{User: "ann", Limits: Limits{Buckets: []string{"photos"}, ReadOnly: true}, Expires: time.Now().Add(time.Hour)}
	made, err := NewKeys(stack.Meta, stack.Secrets).Create(ctx, spec)
	if err != nil {
		t.Fatal(err)
	}
	stack.Reopen()
	keys := NewKeys(stack.Meta, stack.Secrets)
	root := ensureRoot(t, keys, "", "")
	if found, err := keys.Lookup(ctx, made.AccessKey); err != nil || !reflect.DeepEqual(found, made) {
		t.Errorf("made %+v, found %+v, %v", made, found, err)
	}
	if all, err := keys.List(ctx); err != nil || len(all) != 2 || all[0].User != "ann" || all[0].Secret+all[1].Secret != "" {
		t.Errorf("listed %+v, %v", all, err)
	}
	if _, err := keys.Create(ctx, KeySpec{User: "bob", AccessKey: root.AccessKey, Secret: "a-secret"}); !errors.Is(err, ErrKeyExists) {
		t.Errorf("taking root's access key: %v", err)
	}
	if err := keys.Revoke(ctx, root.AccessKey); !errors.Is(err, ErrRootKey) {
		t.Errorf("revoking root's key: %v", err)
	}
	if err := keys.Revoke(ctx, made.AccessKey); err != nil {
		t.Fatal(err)
	}
	if _, err := keys.Lookup(ctx, made.AccessKey); !errors.Is(err, ErrNoKey) {
		t.Errorf("after revoking: %v", err)
	}
	for user, want := range map[string]bool{"ann": true, RootUser: true, "bob": false} {
		if got, err := keys.HasUser(ctx, user); got != want || err != nil {
			t.Errorf("HasUser(%s) = %t, %v", user, got, err)
		}
	}
}

func TestAnExpiredKeyIsUnknown(t *testing.T) {
	stack := storetest.New(t)
	keys := NewKeys(stack.Meta, stack.Secrets)
	made, err := keys.Create(t.Context(), KeySpec{User: "ann", Expires: time.Now().Add(300 * time.Millisecond)})
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Until(made.Expires) + time.Millisecond)
	if _, err := keys.Lookup(t.Context(), made.AccessKey); !errors.Is(err, ErrNoKey) {
		t.Errorf("after its expiry: %v", err)
	}
}

func TestABadKeyIsRefused(t *testing.T) {
	stack := storetest.New(t)
	keys := NewKeys(stack.Meta, stack.Secrets)
	for _, spec := range []KeySpec{
		{}, {User: "a/b"}, {User: "a*b"}, {User: strings.Repeat("a", 65)}, {User: "ann", AccessKey: "only-half"},
		{User: "ann", Expires: time.Unix(1, 0)}, {User: "ann", Limits: Limits{Buckets: []string{""}}},
	} {
		if _, err := keys.Create(t.Context(), spec); !errors.Is(err, ErrInvalidKey) {
			t.Errorf("%+v: %v", spec, err)
		}
	}
}
