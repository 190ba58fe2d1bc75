package webcrypto

import (
	"crypto"
	"crypto/rsa"
	"math/big"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// key is a CryptoKey.
type key struct {
	alg         *algorithm
	material    any // a []byte, or a key of a type that crypto/x509 knows
	extractable bool
	usages      []string

	// What the algorithm says of the key; zero where it says nothing.
	hash  crypto.Hash
	bits  int
	curve string

	shownAlgorithm, shownUsages goja.Value // a script gets the same copies each time
}

type privateKey interface{ Public() crypto.PublicKey }

func (k *key) kind() string {
	switch k.material.(type) {
	case []byte:
		return "secret"
	case privateKey:
		return "private"
	}
	return "public"
}

func (k *key) secret() []byte { return k.material.([]byte) }

// public returns the material of a public key, or the public half of a private one.
func (k *key) public() any {
	if private, ok := k.material.(privateKey); ok {
		return private.Public()
	}
	return k.material
}

// usagesOf reads a list of usages, and returns each once, in the standard's order.
func (a *api) usagesOf(list goja.Value) []string {
	known := []string{"encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits", "wrapKey", "unwrapKey"}
	if _, ok := list.(*goja.Object); !ok {
		panic(a.NewTypeError("the key usages must be an array"))
	}
	given := map[string]bool{}
	a.ForOf(list, func(item goja.Value) bool {
		usage := item.String()
		if !slices.Contains(known, usage) {
			panic(a.NewTypeError("%.64q is not a key usage", usage))
		}
		given[usage] = true
		return true
	})
	return slices.DeleteFunc(known, func(usage string) bool { return !given[usage] })
}

func (a *api) allowUsages(alg *algorithm, usages, allowed []string) {
	for _, usage := range usages {
		if !slices.Contains(allowed, usage) {
			panic(a.fail(syntaxError, "this kind of %s key cannot have the usage %q", alg.name, usage))
		}
	}
}

// newKey checks material and usages against an algorithm.
func newKey(alg *algorithm, p dictionary, material any, extractable bool, usages []string) *key {
	k := &key{alg: alg, material: material, extractable: extractable, usages: usages}
	alg.adopt(p, k)
	switch {
	case k.kind() == "public":
		p.allowUsages(alg, usages, alg.publicUsages)
	case len(usages) == 0:
		panic(p.fail(syntaxError, "a %s key needs at least one usage", k.kind()))
	default:
		p.allowUsages(alg, usages, alg.usages)
	}
	return k
}

func (a *api) keyOf(value goja.Value) *key {
	k := js.As[key](a.Realm, value)
	if k == nil {
		panic(a.NewTypeError("a CryptoKey was expected"))
	}
	return k
}

// keyFor returns a key once it is known to be for this algorithm and usage.
func (a *api) keyFor(value goja.Value, alg *algorithm, usage string) *key {
	k := a.keyOf(value)
	if k.alg != alg {
		panic(a.fail(invalidAccess, "the key is for %s, not %s", k.alg.name, alg.name))
	}
	if !slices.Contains(k.usages, usage) {
		panic(a.fail(invalidAccess, "the key's usages do not include %q", usage))
	}
	return k
}

func (a *api) keyClass(name string) *js.Class[key] {
	c := js.NewClass[key](a.Realm, name, nil)
	c.Getter("type", func(k *key) any { return k.kind() })
	c.Getter("extractable", func(k *key) any { return k.extractable })
	c.Getter("algorithm", func(k *key) any {
		if k.shownAlgorithm == nil {
			k.shownAlgorithm = a.describe(k)
		}
		return k.shownAlgorithm
	})
	c.Getter("usages", func(k *key) any {
		if k.shownUsages == nil {
			k.shownUsages = a.NewStrings(k.usages...)
		}
		return k.shownUsages
	})
	return c
}

func (a *api) describe(k *key) *goja.Object {
	shown := a.NewObject()
	js.Check(shown.Set("name", k.alg.name))
	if public, ok := k.public().(*rsa.PublicKey); ok {
		js.Check(shown.Set("modulusLength", public.N.BitLen()))
		js.Check(shown.Set("publicExponent", a.NewUint8Array(big.NewInt(int64(public.E)).Bytes())))
	}
	if k.hash != 0 {
		hash := a.NewObject()
		js.Check(hash.Set("name", k.hash.String()))
		js.Check(shown.Set("hash", hash))
	}
	if k.bits != 0 {
		js.Check(shown.Set("length", k.bits))
	}
	if k.curve != "" {
		js.Check(shown.Set("namedCurve", k.curve))
	}
	return shown
}

// materialAs returns a key's public material, and throws if it is another algorithm's.
func materialAs[T any](p dictionary, k *key) T {
	public, ok := k.public().(T)
	if !ok {
		panic(p.fail(dataError, "the key data is not for %s", k.alg.name))
	}
	return public
}
