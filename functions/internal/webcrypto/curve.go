package webcrypto

import (
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"math/big"
	"slices"
	"strings"
)

const maxCoordinateBytes = 66 // of P-521

func curveAlgorithms() []*algorithm {
	return []*algorithm{
		withNISTKeys(&algorithm{
			name: "ECDSA", usages: []string{"sign"}, publicUsages: []string{"verify"}, sign: signECDSA, verify: verifyECDSA,
			jwkAlg: func(k *key) []string {
				return []string{strings.NewReplacer("P-521", "ES512", "P-", "ES").Replace(k.curve)}
			},
		}),
		withNISTKeys(&algorithm{name: "ECDH", usages: []string{"deriveKey", "deriveBits"}, publicUsages: []string{}, derive: agree}),
		ed25519Algorithm(),
		nodeEd25519Algorithm(), x25519Algorithm(),
	}
}

func (d dictionary) curve() elliptic.Curve {
	name := d.required("namedCurve").String()
	for _, curve := range []elliptic.Curve{elliptic.P256(), elliptic.P384(), elliptic.P521()} {
		if curve.Params().Name == name {
			return curve
		}
	}
	panic(d.fail(notSupported, "the curve %.64q is not supported: use P-256, P-384 or P-521", name))
}

func coordinateBytes(curve elliptic.Curve) int { return (curve.Params().BitSize + 7) / 8 }

// concatenate writes two numbers side by side, each as wide as a coordinate.
func concatenate(curve elliptic.Curve, x, y *big.Int) []byte {
	size := coordinateBytes(curve)
	return slices.Concat(x.FillBytes(make([]byte, size)), y.FillBytes(make([]byte, size)))
}

func withNISTKeys(alg *algorithm) *algorithm {
	alg.generate = func(p dictionary) any {
		private, err := ecdsa.GenerateKey(p.curve(), rand.Reader)
		p.check(operationError, err)
		return private
	}
	alg.parse = parsePoint
	alg.parseJWK = func(p, jwk dictionary) any {
		jwk.expect("kty", "EC")
		jwk.expect("crv", p.curve().Params().Name)
		public := parsePoint(p, uncompressed(jwk.decode("x", maxCoordinateBytes), jwk.decode("y", maxCoordinateBytes)))
		return withPrivate(jwk, public, func(d []byte) (privateKey, error) { return ecdsa.ParseRawPrivateKey(p.curve(), d) })
	}
	alg.adopt = func(p dictionary, k *key) {
		k.curve = materialAs[*ecdsa.PublicKey](p, k).Params().Name
		if want := p.curve().Params().Name; k.curve != want {
			panic(p.fail(dataError, "the key is on the curve %s, not %s", k.curve, want))
		}
	}
	return alg
}

// uncompressed is SEC 1's form of a point that has both coordinates.
func uncompressed(coordinates ...[]byte) []byte {
	return append([]byte{4}, slices.Concat(coordinates...)...)
}

func parsePoint(p dictionary, raw []byte) any {
	curve := p.curve()
	if x, y := elliptic.UnmarshalCompressed(curve, raw); x != nil {
		raw = uncompressed(concatenate(curve, x, y))
	}
	public, err := ecdsa.ParseUncompressedPublicKey(curve, raw)
	p.check(dataError, err)
	return public
}

// withPrivate returns the private key of a JSON Web Key that has one, and public otherwise.
func withPrivate(jwk dictionary, public any, parse func(d []byte) (privateKey, error)) any {
	if jwk.optional("d") == nil {
		return public
	}
	private, err := parse(jwk.decode("d", maxCoordinateBytes))
	jwk.check(dataError, err)
	if !slices.Equal(jwk.rawBytes(private.Public()), jwk.rawBytes(public)) {
		panic(jwk.fail(dataError, "the JSON Web Key's private and public parts do not match"))
	}
	return private
}

func signECDSA(p dictionary, k *key, data []byte) []byte {
	private := k.material.(*ecdsa.PrivateKey)
	r, s, err := ecdsa.Sign(rand.Reader, private, p.sum(p.hash().New(), data))
	p.check(operationError, err)
	return concatenate(private.Curve, r, s)
}

func verifyECDSA(p dictionary, k *key, signature, data []byte) bool {
	public, digest := k.material.(*ecdsa.PublicKey), p.sum(p.hash().New(), data)
	size := coordinateBytes(public.Curve)
	return len(signature) == 2*size &&
		ecdsa.Verify(public, digest, new(big.Int).SetBytes(signature[:size]), new(big.Int).SetBytes(signature[size:]))
}

// agree is Diffie-Hellman, on a NIST curve or on Curve25519.
func agree(p dictionary, k *key, bits int) []byte {
	peer := p.keyOf(p.required("public"))
	if peer.kind() != "public" || peer.alg != k.alg || peer.curve != k.curve {
		panic(p.fail(invalidAccess, `"public" must be a public key of the same algorithm and curve`))
	}
	secret, err := agreementKey[*ecdh.PrivateKey](p, k).ECDH(agreementKey[*ecdh.PublicKey](p, peer))
	p.check(operationError, err)
	switch {
	case bits == anyLength:
		return secret
	case bits > 8*len(secret):
		panic(p.fail(operationError, "this curve yields %d bits, not %d", 8*len(secret), bits))
	}
	return leadingBits(secret, bits)
}

// agreementKey returns a key as crypto/ecdh holds it.
func agreementKey[T any](p dictionary, k *key) T {
	nist, ok := k.material.(interface{ ECDH() (T, error) })
	if !ok {
		return k.material.(T)
	}
	converted, err := nist.ECDH()
	p.check(operationError, err)
	return converted
}
