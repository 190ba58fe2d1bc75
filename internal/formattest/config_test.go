package formattest

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
)

// bucketConfig returns the settings of the bucket "site", which has most kinds.
func bucketConfig[T any](t *testing.T) T {
	text, err := os.ReadFile("testdata/config.json")
	check(t, err)
	return decoded[T](t, text)
}

func userKey() access.KeySpec {
	return access.KeySpec{
		User: "ada", AccessKey: "EXAMPLEUSER", Secret: "another-example-secret",
		Limits: access.Limits{Buckets: []string{"vault"}, ReadOnly: true}, Expires: clock().AddDate(200, 0, 0),
	}
}

func wantJSON(t *testing.T, s *readertest.Store) {
	var bucket, key map[string]any
	check(t, json.Unmarshal(s.Pairs["bsite"].Value, &bucket))
	same(t, "the bucket's configuration", bucket["config"], bucketConfig[any](t))

	check(t, json.Unmarshal(s.Pairs["KEXAMPLEUSER"].Value, &key))
	same[any](t, "the key's limits", key["limits"], map[string]any{"buckets": []any{"vault"}, "read_only": true})
	same[any](t, "the key's end", key["expires"], "2226-03-04T05:06:07Z")
	same(t, "the users", s.Keys("K/users/"), []string{"K/users/ada"})
}

// fieldsOf returns every stored field of a type, at any depth, by its Go name.
func fieldsOf(of reflect.Type, into map[string]string) map[string]string {
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice:
		fieldsOf(of.Elem(), into)
	case reflect.Struct:
		for field := range of.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && name != "-" {
				into[of.String()+"."+field.Name] = name
				fieldsOf(field.Type, into)
			}
		}
	}
	return into
}

// strike removes from fields those that are set in v.
func strike(fields map[string]string, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		strike(fields, v.Elem())
	case reflect.Slice:
		for _, item := range v.Seq2() {
			strike(fields, item)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && !value.IsZero() {
				delete(fields, v.Type().String()+"."+field.Name)
				strike(fields, value)
			}
		}
	}
}

func wantEveryFieldOfABucket(t *testing.T, page string, stores []*readertest.Store) {
	fields := fieldsOf(reflect.TypeFor[blobstore.Bucket](), map[string]string{})
	for field, name := range fields {
		same(t, "the page has "+field, strings.Contains(page, "`"+name+"`"), true)
	}
	for _, s := range stores {
		for _, key := range s.Keys("b") {
			var b blobstore.Bucket
			check(t, json.Unmarshal(s.Pairs[key].Value, &b))
			strike(fields, reflect.ValueOf(b))

			again, err := json.Marshal(b)
			check(t, err)
			same(t, "a bucket that is read and written back", decoded[any](t, again), decoded[any](t, s.Pairs[key].Value))
		}
	}
	same(t, "the fields that no sample sets", fields, map[string]string{})
}

func decoded[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	check(t, json.Unmarshal(text, &value))
	return value
}
