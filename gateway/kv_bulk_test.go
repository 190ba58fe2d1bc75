package gateway

import (
	"strings"
	"testing"
)

func TestKVBulkCalls(t *testing.T) {
	r := startWithNotes(t)
	const pairs = `[{"key":"a","value":"old"},{"key":"a","value":"[1]","metadata":{"n":1},"expiration":3000000000},
		{"key":"b","value":"dHdv","base64":true,"other":1},{"key":"c","value":"/w==","base64":true}]`
	repeat := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	r.walk(notesPath, []step{
		{"PUT", "/bulk", pairs, 200, `{"successful_key_count":4,"unsuccessful_keys":[]}`},
		{"POST", "/bulk/get", `{"keys":["a","b","z"]}`, 200, `{"values":{"a":"[1]","b":"two","z":null}}`},
		{"POST", "/bulk/get", `{"keys":["a"],"type":"json","withMetadata":true}`, 200, `{"value":[1],"metadata":{"n":1},"expiration":3000000000}`},
		{"POST", "/bulk/get", `{"keys":["b"],"type":"json"}`, 400, "not JSON"},
		{"POST", "/bulk/get", `{"keys":[]}`, 400, "at least one"},
		{"POST", "/bulk/get", `{"keys":` + repeat(`"a"`, 101) + `}`, 400, "100 is the limit"},
		{"GET", "/export?prefix=c", "", 200, "[\n" + `{"key":"c","value":"/w==","base64":true}` + "\n]\n"},

		// None of these changes anything.
		{"PUT", "/bulk", `[{"key":"z","value":""},{"key":"y","value":"","expiration_ttl":1}]`, 400, "item 2: invalid expiration_ttl"},
		{"PUT", "/bulk", `[{"key":"z","value":""}`, 400, `"code":10012`},
		{"PUT", "/bulk", repeat(`{"key":"z","value":""}`, 10_001), 400, "10000 is the limit"},
		{"DELETE", "/bulk", `["a",""]`, 400, "item 2: invalid key"},
		{"DELETE", "/bulk", repeat(`"a"`, 10_001), 400, "10000 is the limit"},
		{"GET", "/keys", "", 200, `"count":3`},

		{"DELETE", "/bulk", `["a","absent"]`, 200, `"successful_key_count":2`},
		{"POST", "/bulk/delete", `[{"name":"b"}]`, 200, ""},
		{"GET", "/keys", "", 200, `"result":[{"name":"c"}]`},
	})
}
