package webcrypto

import (
	constant "crypto/subtle"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// subtle is crypto.subtle. Its methods check what every algorithm requires,
// and leave the rest to the algorithm's row.
type subtle struct{ *api }

func (a *api) subtleClass(name string) *js.Class[subtle] {
	c := js.NewClass[subtle](a.Realm, name, nil)
	async := func(method string, arguments int, fn func(*subtle, []goja.Value) goja.Value) {
		c.Method(method, func(s *subtle, call js.Call) goja.Value {
			return a.Promise(func(settle js.Settle) {
				a.Need(call, arguments)
				settle(func() goja.Value { return fn(s, call.Arguments) })
			})
		})
	}
	async("decrypt", 3, (*subtle).decrypt)
	async("deriveBits", 2, (*subtle).deriveBits)
	async("deriveKey", 5, (*subtle).deriveKey)
	async("digest", 2, (*subtle).digest)
	async("encrypt", 3, (*subtle).encrypt)
	async("exportKey", 2, (*subtle).exportKey)
	async("generateKey", 3, (*subtle).generateKey)
	async("importKey", 5, (*subtle).importKey)
	async("sign", 3, (*subtle).sign)
	async("unwrapKey", 7, (*subtle).unwrapKey)
	async("verify", 4, (*subtle).verify)
	async("wrapKey", 4, (*subtle).wrapKey)
	c.Method("timingSafeEqual", (*subtle).timingSafeEqual)
	return c
}

func (s *subtle) timingSafeEqual(call js.Call) goja.Value {
	x, y := s.bytes(call.Argument(0), "each input"), s.bytes(call.Argument(1), "each input")
	if len(x) != len(y) {
		panic(s.NewTypeError("the inputs must have the same length, not %d and %d bytes", len(x), len(y)))
	}
	return s.ToValue(constant.ConstantTimeCompare(x, y) == 1)
}

func (s *subtle) digest(args []goja.Value) goja.Value {
	return s.NewBuffer(s.sum(s.hashOf(args[0]).New(), s.bytes(args[1], "the data")))
}

func (s *subtle) encrypt(args []goja.Value) goja.Value {
	alg, p := s.normalize(args[0])
	return s.NewBuffer(apply(alg, p, "encrypt", alg.encrypt, args[1], s.bytes(args[2], "the data")))
}

func (s *subtle) decrypt(args []goja.Value) goja.Value {
	alg, p := s.normalize(args[0])
	return s.NewBuffer(apply(alg, p, "decrypt", alg.decrypt, args[1], s.bytes(args[2], "the data")))
}

func (s *subtle) sign(args []goja.Value) goja.Value {
	alg, p := s.normalize(args[0])
	return s.NewBuffer(apply(alg, p, "sign", alg.sign, args[1], s.bytes(args[2], "the data")))
}

func apply(alg *algorithm, p dictionary, usage string, fn transform, keyValue goja.Value, data []byte) []byte {
	p.supports(alg, usage, fn != nil)
	return fn(p, p.keyFor(keyValue, alg, usage), data)
}

func (s *subtle) verify(args []goja.Value) goja.Value {
	alg, p := s.normalize(args[0])
	s.supports(alg, "verify", alg.verify != nil)
	return s.ToValue(alg.verify(p, s.keyFor(args[1], alg, "verify"), s.bytes(args[2], "the signature"), s.bytes(args[3], "the data")))
}

func (s *subtle) generateKey(args []goja.Value) goja.Value {
	alg, p := s.normalize(args[0])
	s.supports(alg, "generateKey", alg.generate != nil)
	usages := s.usagesOf(args[2])
	s.allowUsages(alg, usages, slices.Concat(alg.usages, alg.publicUsages))
	among := func(allowed []string) []string {
		return slices.DeleteFunc(slices.Clone(usages), func(usage string) bool { return !slices.Contains(allowed, usage) })
	}
	k := newKey(alg, p, alg.generate(p), args[1].ToBoolean(), among(alg.usages))
	if k.kind() == "secret" {
		return s.keys().Wrap(k)
	}
	pair := s.NewObject()
	js.Check(pair.Set("publicKey", s.keys().Wrap(newKey(alg, p, k.public(), true, among(alg.publicUsages)))))
	js.Check(pair.Set("privateKey", s.keys().Wrap(k)))
	return pair
}

func (s *subtle) deriveBits(args []goja.Value) goja.Value {
	bits := anyLength
	if len(args) > 2 && !js.IsNullish(args[2]) {
		bits = s.unsigned(args[2], "the length")
	}
	return s.NewBuffer(s.derive(args[0], args[1], "deriveBits", bits))
}

func (s *subtle) deriveKey(args []goja.Value) goja.Value {
	alg, p := s.normalize(args[2])
	s.supports(alg, "being derived", alg.length != nil)
	raw := s.derive(args[0], args[1], "deriveKey", alg.length(p))
	return s.keys().Wrap(newKey(alg, p, raw, args[3].ToBoolean(), s.usagesOf(args[4])))
}

func (s *subtle) derive(identifier, keyValue goja.Value, usage string, bits int) []byte {
	alg, p := s.normalize(identifier)
	s.supports(alg, usage, alg.derive != nil)
	return alg.derive(p, s.keyFor(keyValue, alg, usage), bits)
}
