package access

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/kvstore"
)

func ensureRoot(t *testing.T, keys *Keys, accessKey, secretKey string) Key {
	t.Helper()
	key, err := keys.EnsureRoot(t.Context(), accessKey, secretKey)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestARandomRootKeyIsMadeOnceAndSealed(t *testing.T) {
	stack := storetest.New(t)
	made := ensureRoot(t, NewKeys(stack.Meta, stack.Secrets), "", "")
	stack.Reopen()
	if kept := ensureRoot(t, NewKeys(stack.Meta, stack.Secrets), "", ""); kept != made || !kept.Root {
		t.Errorf("made %+v, then found %+v", made, kept)
	}
	var shown bytes.Buffer
	slog.New(slog.NewTextHandler(&shown, nil)).Info("key", "key", made)
	err := stack.Meta.Each(t.Context(), keyspace.AccessKey, func(e kvstore.Entry) error {
		shown.Write(e.Value)
		return nil
	})
	if err != nil || strings.Contains(shown.String(), made.Secret) {
		t.Errorf("the secret shows in %q, error %v", &shown, err)
	}
}

func TestAGivenRootKeyReplacesTheOldAtOnce(t *testing.T) {
	stack := storetest.New(t)
	keys := NewKeys(stack.Meta, stack.Secrets)
	defer keys.Close()
	works := func(accessKey, secretKey string) bool {
		caller, err := keys.Authenticate(t.Context(), accessKey, secretKey)
		if err != nil && !errors.Is(err, ErrDenied) {
			t.Fatal(err)
		}
		return caller.Root
	}
	ensureRoot(t, keys, "first", "secret-one")
	if !works("first", "secret-one") || works("second", "secret-two") {
		t.Error("only the first key should work")
	}
	ensureRoot(t, keys, "second", "secret-two")
	if works("first", "secret-one") || !works("second", "secret-two") {
		t.Error("only the second key should work")
	}
	ensureRoot(t, keys, "second", "secret-three")
	ensureRoot(t, keys, "", "")
	if works("second", "secret-two") || !works("second", "secret-three") {
		t.Error("only the new secret should work")
	}
	for _, unknown := range []string{"", "/root", strings.Repeat("x", 10000)} {
		if _, err := keys.Lookup(t.Context(), unknown); !errors.Is(err, ErrNoKey) {
			t.Errorf("Lookup(%.10q): %v", unknown, err)
		}
	}
	for _, bad := range [][2]string{{"second", ""}, {"", "secret-four"}, {"a:b", "secret-four"}, {"second", "secret-four\r"}} {
		if _, err := keys.EnsureRoot(t.Context(), bad[0], bad[1]); err == nil || !works("second", "secret-three") {
			t.Errorf("EnsureRoot(%q) gave %v", bad, err)
		}
	}
}
