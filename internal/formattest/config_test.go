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

// bucketConfig returns the settings of the bucket "site", which has every kind.
func bucketConfig[T any](t *testing.T) (config T) {
	text, err := os.ReadFile("testdata/config.json")
	check(t, err)
	check(t, json.Unmarshal(text, &config))
	return config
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

func TestThePageNamesEveryFieldOfABucket(t *testing.T) {
	page, err := os.ReadFile("../../docs/format.md")
	check(t, err)
	for types := []reflect.Type{reflect.TypeFor[blobstore.Bucket]()}; len(types) > 0; types = types[1:] {
		switch of := types[0]; of.Kind() {
		case reflect.Pointer, reflect.Slice:
			types = append(types, of.Elem())
		case reflect.Struct:
			for i := range of.NumField() {
				field := of.Field(i)
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && name != "-" {
					same(t, "the page has "+of.String()+"."+field.Name, strings.Contains(string(page), "`"+name+"`"), true)
					types = append(types, field.Type)
				}
			}
		}
	}
}
