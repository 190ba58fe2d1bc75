package webcrypto

import (
	"crypto/ecdh"
	"crypto/ed25519"
	"crypto/rand"
	"fmt"
)

func ed25519Algorithm() *algorithm {
	return withOctetKeys(&algorithm{
		name: "Ed25519", usages: []string{"sign"}, publicUsages: []string{"verify"},
		generate: func(dictionary) any { return ed25519.NewKeyFromSeed(random(ed25519.SeedSize)) },
		parse: func(p dictionary, raw []byte) any {
			if len(raw) != ed25519.PublicKeySize {
				panic(p.fail(dataError, "an Ed25519 public key is %d bytes long, not %d", ed25519.PublicKeySize, len(raw)))
			}
			return ed25519.PublicKey(raw)
		},
		adopt:  func(p dictionary, k *key) { materialAs[ed25519.PublicKey](p, k) },
		jwkAlg: func(*key) []string { return []string{"EdDSA", "Ed25519"} },
		sign: func(_ dictionary, k *key, data []byte) []byte {
			return ed25519.Sign(k.material.(ed25519.PrivateKey), data)
		},
		verify: func(_ dictionary, k *key, signature, data []byte) bool {
			return ed25519.Verify(k.material.(ed25519.PublicKey), data, signature)
		},
	}, func(seed []byte) (privateKey, error) {
		if len(seed) != ed25519.SeedSize {
			return nil, fmt.Errorf("an Ed25519 private key is %d bytes long, not %d", ed25519.SeedSize, len(seed))
		}
		return ed25519.NewKeyFromSeed(seed), nil
	})
}

// nodeEd25519Algorithm is Ed25519 by the name that Cloudflare first gave it.
func nodeEd25519Algorithm() *algorithm {
	alg := ed25519Algorithm()
	alg.name = "NODE-ED25519"
	alg.adopt = func(p dictionary, k *key) {
		if k.curve = p.required("namedCurve").String(); k.curve != alg.name {
			panic(p.fail(notSupported, "the namedCurve of %[1]s must be %[1]s", alg.name))
		}
		materialAs[ed25519.PublicKey](p, k)
	}
	return alg
}

func x25519Algorithm() *algorithm {
	return withOctetKeys(&algorithm{
		name: "X25519", usages: []string{"deriveKey", "deriveBits"}, publicUsages: []string{}, derive: agree,
		generate: func(p dictionary) any {
			private, err := ecdh.X25519().GenerateKey(rand.Reader)
			p.check(operationError, err)
			return private
		},
		parse: func(p dictionary, raw []byte) any {
			public, err := ecdh.X25519().NewPublicKey(raw)
			p.check(dataError, err)
			return public
		},
		adopt: func(p dictionary, k *key) { materialAs[*ecdh.PublicKey](p, k) },
	}, func(d []byte) (privateKey, error) { return ecdh.X25519().NewPrivateKey(d) })
}

// withOctetKeys lets an algorithm import the octet key pairs of RFC 8037.
func withOctetKeys(alg *algorithm, parsePrivate func(d []byte) (privateKey, error)) *algorithm {
	alg.octetCurve = alg.name
	alg.parseJWK = func(p, jwk dictionary) any {
		jwk.expect("kty", "OKP")
		jwk.expect("crv", alg.octetCurve)
		return withPrivate(jwk, alg.parse(p, jwk.decode("x", maxCoordinateBytes)), parsePrivate)
	}
	return alg
}
