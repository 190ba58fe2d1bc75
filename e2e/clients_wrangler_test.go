//go:build e2e

package e2e

import (
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestClientWranglerKV(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "http")
	term := newTerminal(t, s, s.Wrangler()+`kv() { wrangler kv "$@" --namespace-id "$(cat id)" --remote; }`)
	term.run(`wrangler kv namespace create notes`)
	term.run(`wrangler kv namespace list | sed -n 's/.*"id": "\(.*\)".*/\1/p' >id`)

	term.run(`kv key put 'a/b é+%' hello --ttl 600 --metadata '{"n":1}'`)
	term.expectOutput(`./ledge kv get notes 'a/b é+%'`, "hello")
	term.run(`kv key put large --path tree/large && kv key get large >back && cmp back tree/large`)
	term.expectOutput(`kv key list --prefix a/`, `"name": "a/b é+%"`, `"expiration"`, `"n": 1`)

	term.run(`echo '[{"key":"x","value":"one"},{"key":"y","value":"dHdv","base64":true}]' >pairs.json && kv bulk put pairs.json`)
	term.expectOutput(`echo '["x","y","large!"]' >keys.json && kv bulk get keys.json`, `"x": "one"`, `"y": "two"`, `"large!": null`)
	term.run(`kv bulk delete keys.json --force && kv key delete 'a/b é+%' && test "$(./ledge kv list notes)" = large`)

	term.expectOutput(`wrangler kv namespace rename notes --new-name memos && ./ledge kv list`, "memos")
	term.run(`wrangler kv namespace delete --namespace-id "$(cat id)" && test "$(./ledge kv list --json)" = '[]'`)
}

func TestClientWranglerR2(t *testing.T) {
	t.Parallel()
	s := ledgetest.New(t, "https")
	term := newTerminal(t, s, s.Wrangler())
	term.expectOutput(`wrangler whoami`, "root")
	term.expectOutput(`wrangler r2 bucket create photos && wrangler r2 bucket list`, "photos")

	const key = "a b+c/100%"
	term.run(`wrangler r2 object put 'photos/` + key + `' --file tree/large --content-type image/png --remote`)
	s.Bucket("photos").ExpectExactly(map[string][]byte{key: term.files["large"]})
	term.run(`wrangler r2 object get 'photos/` + key + `' --file back --remote && cmp back tree/large`)
	term.expectOutput(`wrangler r2 bucket info photos`, "object_count:           1")
	term.expectOutput(`wrangler r2 bucket dev-url enable photos --force`, "photos.web.localhost")
	s.Expect(s.At("photos.web.localhost", "/a%20b+c/100%25"), 200, "")

	term.expectOutput(`! wrangler r2 bucket delete photos 2>&1`, "not empty", "10008")
	term.run(`wrangler r2 object delete 'photos/` + key + `' --remote && wrangler r2 bucket delete photos`)
	term.expectNoBuckets()
}
