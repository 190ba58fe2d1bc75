package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestKVCommands(t *testing.T) {
	s := newShell(t)
	s.serve()
	kv := func(status int, part string, args ...string) string {
		t.Helper()
		return s.expect(status, part, append([]string{"kv"}, args...)...)
	}
	kv(0, "with the id", "create", "my notes")
	kv(exitFailed, "is taken", "create", "my notes")
	kv(0, "now called notes", "rename", "my notes", "notes")
	kv(0, `"title": "notes"`, "list", "--json")

	const binary = "\x00\xff\r\n--"
	kv(0, "", "put", "notes", "a/b?\n", "--file", s.write("value", []byte(binary)), "--metadata", `{"a": "<b>"}`)
	kv(0, "", "put", "notes", "empty", "", "--expiration", "3000000000")
	if got := kv(0, "", "get", "notes", "a/b?\n") + kv(0, "", "get", "notes", "empty"); got != binary {
		t.Errorf("read %q", got)
	}
	kv(0, `"base64": true`, "get", "notes", "a/b?\n", "--json")
	kv(0, `{"a":"<b>"}`, "get", "notes", "a/b?\n", "--metadata")
	kv(0, `"a/b?\n"`+"\nempty  expires 2065-01-24T05:20:00Z\n", "list", "notes")

	kv(exitFailed, "condition", "put", "notes", "empty", "v", "--if-absent")
	kv(exitFailed, "from 60", "put", "notes", "k", "v", "--ttl", "5")
	kv(exitFailed, "is a folder", "put", "notes", "k", "--file", s.env["HOME"])
	kv(exitMisuse, "cannot be 0", "put", "notes", "k", "v", "--ttl", "0")
	kv(exitMisuse, "VALUE or --file", "put", "notes", "k")
	kv(0, "", "delete", "notes", "empty")
	kv(exitFailed, "no such key", "get", "notes", "empty")

	s.expect(0, "read and write namespace ", "key", "create", "app", "--namespace", "notes")
	kv(exitFailed, "--force", "drop", "notes")
	kv(0, "Deleted", "drop", "notes", "--force")
	kv(exitFailed, "no such namespace", "list", "notes")
}

func TestKVImportAndExport(t *testing.T) {
	s := newShell(t)
	s.serve()
	s.expect(0, "", "kv", "create", "from")
	s.expect(0, "", "kv", "create", "to")

	file := []byte("\ufeff[\r\n" + `{"key":"gone","value":"","expiration":1000}, // expired` + "\r\n")
	for i := range 10_001 { // more than one request takes
		file = fmt.Appendf(file, `{"key":"k%d","value":"/w==","base64":true,"metadata":%d},`+"\r\n", i, i)
	}
	bad := s.write("bad.json", fmt.Appendf(nil, `%s{"key":"..","value":""}]`, file))
	s.expect(exitFailed, "item 10003: invalid key", "kv", "import", "from", bad)
	s.expect(0, "[]", "kv", "list", "from", "--json")
	s.expect(0, "Imported 10001 pairs.\nLeft out 1 pair", "kv", "import", "from", s.write("good.json", append(file, ']')))
	if lines := strings.Count(s.expect(0, "", "kv", "list", "from"), "\n"); lines != 10_001 {
		t.Errorf("listed %d keys", lines)
	}

	saved := filepath.Join(s.env["HOME"], "saved.json")
	s.expect(0, "", "kv", "export", "from", saved, "--prefix", "k1")
	s.expect(exitFailed, "no such namespace", "kv", "export", "absent", saved) // which leaves the file
	s.expect(0, `"stored": 1112`, "kv", "import", "to", saved, "--json")
	want := s.expect(0, `{"key":"k10000","value":"/w==","base64":true,"metadata":10000}`, "kv", "export", "from", "--prefix", "k1")
	if s.expect(0, "", "kv", "export", "to") != want {
		t.Error("the copy differs from the original")
	}
}
