package webcrypto

import (
	"crypto/hmac"
	"fmt"
	"strings"
)

// secretAlgorithms are HMAC and the modes of AES.
func secretAlgorithms() []*algorithm {
	ciphering := []string{"encrypt", "decrypt", "wrapKey", "unwrapKey"}
	all := []*algorithm{
		withAESKeys(&algorithm{name: "AES-GCM", usages: ciphering, encrypt: encryptGCM, decrypt: decryptGCM}),
		withAESKeys(&algorithm{name: "AES-CBC", usages: ciphering, encrypt: encryptCBC, decrypt: decryptCBC}),
		withAESKeys(&algorithm{name: "AES-CTR", usages: ciphering, encrypt: cipherCTR, decrypt: cipherCTR}),
		withAESKeys(&algorithm{name: "AES-KW", usages: []string{"wrapKey", "unwrapKey"}, wrap: wrapKW, unwrap: unwrapKW}),
		{
			name: "HMAC", usages: []string{"sign", "verify"},
			length: hmacLength, adopt: adoptHMAC, sign: signHMAC, verify: verifyHMAC,
			jwkAlg: func(k *key) []string { return []string{"HS" + hashSuffix(k.hash)} },
		},
	}
	for _, alg := range all {
		alg.generate = func(p dictionary) any {
			bits := alg.length(p)
			return leadingBits(random((bits+7)/8), bits)
		}
		alg.parse = parseSecret
		alg.parseJWK = func(_, jwk dictionary) any {
			jwk.expect("kty", "oct")
			return jwk.decode("k", maxSecretBytes)
		}
	}
	return all
}

func parseSecret(_ dictionary, raw []byte) any { return raw }

// leadingBits cuts data, in place, to its first bits.
func leadingBits(data []byte, bits int) []byte {
	data = data[:(bits+7)/8]
	if spare := -bits & 7; spare > 0 {
		data[len(data)-1] &= 0xFF << spare
	}
	return data
}

func withAESKeys(alg *algorithm) *algorithm {
	alg.length = func(p dictionary) int { return aesLength(p, operationError, p.number("length")) }
	alg.adopt = func(p dictionary, k *key) { k.bits = aesLength(p, dataError, 8*len(k.secret())) }
	alg.jwkAlg = func(k *key) []string {
		return []string{fmt.Sprintf("A%d%s", k.bits, strings.TrimPrefix(alg.name, "AES-"))}
	}
	return alg
}

func aesLength(p dictionary, exception string, bits int) int {
	if bits != 128 && bits != 192 && bits != 256 {
		panic(p.fail(exception, "an AES key has 128, 192 or 256 bits, not %d", bits))
	}
	return bits
}

func hmacLength(p dictionary) int {
	bits := p.numberOr("length", 8*p.hash().New().BlockSize())
	if bits == 0 || bits > 8*maxSecretBytes {
		panic(p.fail(operationError, "an HMAC key has from 1 to %d bits, not %d", 8*maxSecretBytes, bits))
	}
	return bits
}

func adoptHMAC(p dictionary, k *key) {
	size := len(k.secret())
	k.hash, k.bits = p.hash(), p.numberOr("length", 8*size)
	if size == 0 {
		panic(p.fail(dataError, "an HMAC key cannot be empty"))
	}
	if k.bits > 8*size || k.bits <= 8*(size-1) {
		panic(p.fail(dataError, "a length of %d bits does not suit a key of %d bytes", k.bits, size))
	}
}

func signHMAC(p dictionary, k *key, data []byte) []byte {
	return p.sum(hmac.New(k.hash.New, k.secret()), data)
}

func verifyHMAC(p dictionary, k *key, signature, data []byte) bool {
	return hmac.Equal(signature, signHMAC(p, k, data))
}
