package webcrypto

import (
	"crypto/ecdsa"
	"crypto/rsa"
	"encoding/base64"
	"math/big"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// readJWK imports a JSON Web Key (RFC 7517), which may restrict its own use.
func readJWK(alg *algorithm, p dictionary, value goja.Value, extractable bool, usages []string) *key {
	p.supports(alg, "the jwk format", alg.parseJWK != nil)
	_, isObject := value.(*goja.Object)
	if _, isBytes := p.Bytes(value); isBytes || !isObject {
		panic(p.NewTypeError("a JSON Web Key must be an object"))
	}
	jwk := dictionary{p.api, value}
	k := newKey(alg, p, alg.parseJWK(p, jwk), extractable, usages)

	if alg.jwkAlg != nil && jwk.optional("alg") != nil {
		jwk.expect("alg", alg.jwkAlg(k)...)
	}
	if len(usages) > 0 && jwk.optional("use") != nil {
		use := "enc"
		if alg.sign != nil {
			use = "sig"
		}
		jwk.expect("use", use)
	}
	if ext := jwk.optional("ext"); ext != nil && !ext.ToBoolean() && extractable {
		panic(p.fail(dataError, `the JSON Web Key's "ext" forbids an extractable key`))
	}
	if operations := jwk.optional("key_ops"); operations != nil {
		missing := slices.Clone(usages)
		p.ForOf(operations, func(operation goja.Value) bool {
			missing = slices.DeleteFunc(missing, func(usage string) bool { return usage == operation.String() })
			return true
		})
		if len(missing) > 0 {
			panic(p.fail(dataError, `the JSON Web Key's "key_ops" lack %q`, missing[0]))
		}
	}
	return k
}

func (d dictionary) member(name string) string {
	value := d.optional(name)
	if value == nil {
		panic(d.fail(dataError, "the JSON Web Key lacks its %q", name))
	}
	return value.String()
}

func (d dictionary) expect(name string, allowed ...string) {
	if got := d.member(name); !slices.Contains(allowed, got) {
		panic(d.fail(dataError, "the JSON Web Key's %q is %.64q, not %q", name, got, allowed[0]))
	}
}

// decode returns a member's bytes. It forgives padding, which many keys have.
func (d dictionary) decode(name string, limit int) []byte {
	text := strings.TrimRight(d.member(name), "=")
	d.limitKey(base64.RawURLEncoding.DecodedLen(len(text)), limit)
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		panic(d.fail(dataError, "the JSON Web Key's %q is not base64url", name))
	}
	return data
}

func (a *api) writeJWK(k *key) goja.Value {
	jwk := a.NewObject()
	set := func(name string, value any) { js.Check(jwk.Set(name, value)) }
	encode := func(name string, data []byte) { set(name, base64.RawURLEncoding.EncodeToString(data)) }

	switch public := k.public().(type) {
	case []byte:
		set("kty", "oct")
		encode("k", public)
	case *rsa.PublicKey:
		set("kty", "RSA")
		encode("n", public.N.Bytes())
		encode("e", big.NewInt(int64(public.E)).Bytes())
	case *ecdsa.PublicKey:
		point := a.rawBytes(public)[1:]
		set("kty", "EC")
		set("crv", k.curve)
		encode("x", point[:len(point)/2])
		encode("y", point[len(point)/2:])
	default:
		set("kty", "OKP")
		set("crv", k.alg.octetCurve)
		encode("x", a.rawBytes(public))
	}
	switch private := k.material.(type) {
	case *rsa.PrivateKey:
		encode("d", private.D.Bytes())
		encode("p", private.Primes[0].Bytes())
		encode("q", private.Primes[1].Bytes())
		encode("dp", private.Precomputed.Dp.Bytes())
		encode("dq", private.Precomputed.Dq.Bytes())
		encode("qi", private.Precomputed.Qinv.Bytes())
	case privateKey:
		encode("d", a.rawBytes(private))
	}
	if k.alg.jwkAlg != nil && k.alg.name != "ECDSA" { // whose hash is not the key's to name
		set("alg", k.alg.jwkAlg(k)[0])
	}
	set("key_ops", a.NewStrings(k.usages...))
	set("ext", true)
	return jwk
}
