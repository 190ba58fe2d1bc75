package webcrypto

import (
	"math"
	"strings"

	"github.com/dop251/goja"
)

// algorithm is one row of the standard's table. What it cannot do is nil.
type algorithm struct {
	name         string
	usages       []string // of a secret or a private key
	publicUsages []string // nil if keys are secret
	octetCurve   string   // the "crv" of its JSON Web Keys, if they are octet key pairs

	// generate returns a new key's material, and length the bits to derive for one.
	generate func(p dictionary) any
	length   func(p dictionary) int
	// parse returns the material of a raw key, and parseJWK that of a JSON Web Key.
	parse    func(p dictionary, raw []byte) any
	parseJWK func(p, jwk dictionary) any
	// adopt checks that a key's material suits p, and records what p says of it.
	adopt func(p dictionary, k *key)
	// jwkAlg lists the values that "alg" may have, the one to export first.
	jwkAlg func(k *key) []string

	encrypt, decrypt, sign transform
	wrap, unwrap           transform // if not the same as encrypt and decrypt
	verify                 func(p dictionary, k *key, signature, data []byte) bool
	derive                 func(p dictionary, k *key, bits int) []byte
}

type transform func(p dictionary, k *key, data []byte) []byte

// dictionary is an algorithm's parameters, or a JSON Web Key.
type dictionary struct {
	*api
	value goja.Value // nil if an algorithm was given by name alone
}

// named reads an algorithm identifier: a name, or an object that has one.
func (a *api) named(identifier goja.Value) (string, dictionary) {
	if _, ok := identifier.(*goja.Object); !ok {
		return identifier.String(), dictionary{api: a}
	}
	p := dictionary{a, identifier}
	return p.required("name").String(), p
}

// normalize finds the algorithm that an identifier names.
func (a *api) normalize(identifier goja.Value) (*algorithm, dictionary) {
	name, p := a.named(identifier)
	for _, alg := range a.algorithms() {
		if strings.EqualFold(alg.name, name) {
			return alg, p
		}
	}
	panic(a.fail(notSupported, "the algorithm %.64q is not supported", name))
}

func (a *api) supports(alg *algorithm, operation string, can bool) {
	if !can {
		panic(a.fail(notSupported, "%s does not support %s", alg.name, operation))
	}
}

func (d dictionary) optional(name string) goja.Value { return d.Option(d.value, name) }

func (d dictionary) required(name string) goja.Value {
	value := d.optional(name)
	if value == nil {
		panic(d.NewTypeError("the algorithm lacks its %q", name))
	}
	return value
}

func (d dictionary) data(name string) []byte { return d.bytes(d.required(name), name) }

func (d dictionary) optionalData(name string) []byte {
	if d.optional(name) == nil {
		return nil
	}
	return d.data(name)
}

func (d dictionary) number(name string) int { return d.unsigned(d.required(name), name) }

func (d dictionary) numberOr(name string, fallback int) int {
	if d.optional(name) == nil {
		return fallback
	}
	return d.number(name)
}

func (a *api) unsigned(value goja.Value, what string) int {
	n := value.ToFloat()
	if math.IsNaN(n) || n < 0 || n > math.MaxInt32 {
		panic(a.NewTypeError("%s must be a number from 0 to %d", what, math.MaxInt32))
	}
	return int(n)
}
