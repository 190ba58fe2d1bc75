package node

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"crypto/subtle"
	"hash"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
)

func hashes() map[string]func() hash.Hash {
	return map[string]func() hash.Hash{
		"md5":        md5.New,
		"sha1":       sha1.New,
		"sha224":     sha256.New224,
		"sha256":     sha256.New,
		"sha384":     sha512.New384,
		"sha512":     sha512.New,
		"sha512-224": sha512.New512_224,
		"sha512-256": sha512.New512_256,
		"sha3-224":   func() hash.Hash { return sha3.New224() },
		"sha3-256":   func() hash.Hash { return sha3.New256() },
		"sha3-384":   func() hash.Hash { return sha3.New384() },
		"sha3-512":   func() hash.Hash { return sha3.New512() },
	}
}

func (n *loader) hashNames(js.Call) goja.Value {
	return n.NewStrings(slices.Sorted(maps.Keys(hashes()))...)
}

// algorithm takes OpenSSL's other spellings too: SHA-256, RSA-SHA256, sha2-512/256.
func (n *loader) algorithm(name string) func() hash.Hash {
	plain := strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(name), "rsa-"), "/", "-")
	for _, prefix := range []string{"sha-", "sha2-"} {
		if size, ok := strings.CutPrefix(plain, prefix); ok {
			plain = "sha" + size
		}
	}
	algorithm := hashes()[plain]
	if algorithm == nil {
		thrown := n.NewTypeError("Digest method not supported: %.60s", name)
		js.Check(thrown.Set("code", "ERR_CRYPTO_INVALID_DIGEST"))
		panic(thrown)
	}
	return algorithm
}

type hasher struct{ hash.Hash }

// newHasher returns the function that starts a hash, or an HMAC if it is given a key.
func (n *loader) newHasher() func(js.Call) goja.Value {
	class := js.Hidden("Hasher", n.hasherClass)
	return func(call js.Call) goja.Value {
		algorithm := n.algorithm(n.Text(call, 0))
		if len(call.Arguments) > 1 {
			return class().Wrap(&hasher{hmac.New(algorithm, n.bytes(call, 1))})
		}
		return class().Wrap(&hasher{algorithm()})
	}
}

func (n *loader) hasherClass(name string) *js.Class[hasher] {
	c := js.NewClass[hasher](n.Realm, name, nil)
	c.Action("update", func(h *hasher, call js.Call) {
		if goja.IsString(call.Argument(0)) {
			h.Write(n.encoded(call))
		} else {
			h.Write(n.bytes(call, 0))
		}
	})
	c.Method("digest", func(h *hasher, call js.Call) goja.Value {
		if encoding := call.Argument(0); goja.IsString(encoding) {
			return n.toText(h.Sum(nil), encoding.String())
		}
		return n.NewBuffer(h.Sum(nil))
	})
	c.Method("copy", func(h *hasher, _ js.Call) goja.Value {
		clone, err := h.Hash.(hash.Cloner).Clone() // as all of the standard library's are
		n.Must(err)
		return c.Wrap(&hasher{clone})
	})
	return c
}

// derive runs a key derivation whose first two arguments are a hash and a length.
func (n *loader) derive(call js.Call, kdf func(func() hash.Hash, int) ([]byte, error)) goja.Value {
	algorithm, length := n.algorithm(n.Text(call, 0)), call.Argument(1).ToInteger()
	if length < 0 || length > limits.DerivedKeyBytes {
		panic(n.NewError("RangeError", "a derived key may have at most %d bytes, not %d", limits.DerivedKeyBytes, length))
	}
	if length == 0 {
		return n.NewBuffer([]byte{})
	}
	key, err := kdf(algorithm, int(length))
	if err != nil {
		panic(n.NewError("RangeError", "%s", err))
	}
	return n.NewBuffer(key)
}

func (n *loader) pbkdf2(call js.Call) goja.Value {
	iterations := int(call.Argument(4).ToInteger())
	return n.derive(call, func(algorithm func() hash.Hash, length int) ([]byte, error) {
		return pbkdf2.Key(algorithm, string(n.bytes(call, 2)), n.bytes(call, 3), iterations, length)
	})
}

func (n *loader) hkdf(call js.Call) goja.Value {
	return n.derive(call, func(algorithm func() hash.Hash, length int) ([]byte, error) {
		return hkdf.Key(algorithm, n.bytes(call, 2), n.bytes(call, 3), string(n.bytes(call, 4)), length)
	})
}

func (n *loader) fillRandom(call js.Call) goja.Value {
	rand.Read(n.bytes(call, 0))
	return goja.Undefined()
}

func (n *loader) secretsEqual(call js.Call) goja.Value {
	return n.ToValue(subtle.ConstantTimeCompare(n.bytes(call, 0), n.bytes(call, 1)) == 1)
}
