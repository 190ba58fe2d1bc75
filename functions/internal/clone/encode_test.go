package clone_test

import (
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/clone"
	"github.com/ledgestore/ledge/functions/internal/js"
)

// sample has a value of every tag that storage can hold.
const sample = `(() => {
	const buffer = new Uint8Array([1, 2]).buffer, error = new RangeError("no");
	delete error.stack;
	error.code = 7;
	const all = [undefined, null, false, true, -3, -0, -(2n ** 70n), "é", "\ud800", { a: 1 }, Object.assign([1, , 3], { b: 2 }),
		new Date(5), /a/g, error, Object(1), new Map([[1, 2]]), new Set([3]), buffer, new Int8Array(buffer, 1), new DataView(buffer)];
	all.push(all);
	return all;
})()`

// stored is sample as objects have it on disk. It must decode for ever.
const stored = "010b151500010203040505000000000000008006132d3430303030303030303030303030303030300702c3a9080200d80a01016104020b030104020201320406016204040c040a0d0701610701670e0a52616e67654572726f7207026e6f0104636f6465040e030f040210010402040411010406120201021309496e7438417272617909090402040213084461746156696577090904000404090000"

func inRealm(t *testing.T, fn func(r *js.Realm, eval func(string) goja.Value)) {
	r := js.New()
	eval := func(source string) goja.Value { return r.Compile(source, nil) }
	if err := r.Run(func() {
		eval(`globalThis.DOMException = class extends Error { constructor(message, name) { super(message); this.name = name } }`)
		fn(r, eval)
	}); err != nil {
		t.Fatal(err)
	}
}

func TestStoredValuesKeepTheirMeaning(t *testing.T) {
	inRealm(t, func(r *js.Realm, eval func(string) goja.Value) {
		if got := hex.EncodeToString(clone.Encode(r, eval(sample), 1<<10)); got != stored {
			t.Fatalf("the sample is encoded as %s", got)
		}
		data, _ := hex.DecodeString(stored)
		decoded := clone.Decode(r, data)
		r.Invoke(eval(`(all) => delete all[13].stack`), nil, decoded)
		if got := clone.Encode(r, decoded, 1<<10); !slices.Equal(got, data) {
			t.Errorf("the sample comes back as %x", got)
		}
	})
}

func TestEncodingRefuses(t *testing.T) {
	inRealm(t, func(r *js.Realm, eval func(string) goja.Value) {
		for source, want := range map[string]string{
			`[() => {}]`:          "DataCloneError: A function",
			`Symbol()`:            "DataCloneError: A symbol",
			`new WeakMap()`:       "DataCloneError: [object WeakMap]",
			`Promise.resolve()`:   "DataCloneError: [object Promise]",
			`new Proxy({}, {})`:   "DataCloneError: A Proxy",
			`({ "\ud800": 1 })`:   "DataCloneError: A property",
			`"x".repeat(20000)`:   "RangeError: the value is larger",
			`Array(9000).fill(0)`: "RangeError: the value is larger",
			`Array(2001).fill().reduce((inner) => new Set([inner]), 0)`: "RangeError: objects nested",
		} {
			value := eval(source)
			if thrown := r.Try(func() { clone.Encode(r, value, 10_000) }); thrown == nil || !strings.HasPrefix(thrown.Value().String(), want) {
				t.Errorf("%s: got %v, want %s", source, thrown, want)
			}
		}
	})
}

// A panic that is no exception would fail the test, as it would kill a runner.
func TestDamageIsAnException(t *testing.T) {
	inRealm(t, func(r *js.Realm, _ func(string) goja.Value) {
		data, _ := hex.DecodeString(stored)
		for n := range data {
			if r.Try(func() { clone.Decode(r, data[:n]) }) == nil {
				t.Errorf("the first %d bytes were taken for a value", n)
			}
		}
		random := rand.New(rand.NewPCG(1, 2))
		for range 5000 {
			damaged := slices.Clone(data)
			damaged[random.IntN(len(data))] = byte(random.IntN(24 << random.IntN(4)))
			_ = r.Try(func() { clone.Decode(r, damaged) })
		}
	})
}
