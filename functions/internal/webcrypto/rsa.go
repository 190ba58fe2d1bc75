package webcrypto

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
)

func rsaAlgorithms() []*algorithm {
	sign, verify := []string{"sign"}, []string{"verify"}
	all := []*algorithm{
		{
			name: "RSASSA-PKCS1-v1_5", usages: sign, publicUsages: verify, sign: signPKCS1, verify: verifyPKCS1,
			jwkAlg: func(k *key) []string { return []string{"RS" + hashSuffix(k.hash)} },
		},
		{
			name: "RSA-PSS", usages: sign, publicUsages: verify, sign: signPSS, verify: verifyPSS,
			jwkAlg: func(k *key) []string { return []string{"PS" + hashSuffix(k.hash)} },
		},
		{
			name: "RSA-OAEP", usages: []string{"decrypt", "unwrapKey"}, publicUsages: []string{"encrypt", "wrapKey"},
			encrypt: encryptOAEP, decrypt: decryptOAEP,
			jwkAlg: func(k *key) []string {
				if k.hash == crypto.SHA1 {
					return []string{"RSA-OAEP"}
				}
				return []string{"RSA-OAEP-" + hashSuffix(k.hash)}
			},
		},
	}
	for _, alg := range all {
		alg.generate, alg.parseJWK, alg.adopt = generateRSA, parseRSA, adoptRSA
	}
	return all
}

func signPKCS1(p dictionary, k *key, data []byte) []byte {
	signature, err := rsa.SignPKCS1v15(nil, k.material.(*rsa.PrivateKey), k.hash, p.sum(k.hash.New(), data))
	p.check(operationError, err)
	return signature
}

func verifyPKCS1(p dictionary, k *key, signature, data []byte) bool {
	return rsa.VerifyPKCS1v15(k.material.(*rsa.PublicKey), k.hash, p.sum(k.hash.New(), data), signature) == nil
}

func pssOptions(p dictionary) *rsa.PSSOptions {
	return &rsa.PSSOptions{SaltLength: p.number("saltLength")}
}

func signPSS(p dictionary, k *key, data []byte) []byte {
	private, options := k.material.(*rsa.PrivateKey), pssOptions(p)
	if options.SaltLength == 0 {
		return signSaltless(p, k, data)
	}
	if options.SaltLength > private.Size() { // Go would allocate the salt before it looked
		panic(p.fail(operationError, "a saltLength of %d is too long for the key", options.SaltLength))
	}
	signature, err := rsa.SignPSS(rand.Reader, private, k.hash, p.sum(k.hash.New(), data), options)
	p.check(operationError, err)
	return signature
}

func verifyPSS(p dictionary, k *key, signature, data []byte) bool {
	options := pssOptions(p)
	if options.SaltLength == 0 {
		return verifySaltless(p, k, signature, data)
	}
	return rsa.VerifyPSS(k.material.(*rsa.PublicKey), k.hash, p.sum(k.hash.New(), data), signature, options) == nil
}

func encryptOAEP(p dictionary, k *key, data []byte) []byte {
	out, err := rsa.EncryptOAEP(k.hash.New(), rand.Reader, k.material.(*rsa.PublicKey), data, p.optionalData("label"))
	p.check(operationError, err)
	return out
}

func decryptOAEP(p dictionary, k *key, data []byte) []byte {
	out, err := rsa.DecryptOAEP(k.hash.New(), nil, k.material.(*rsa.PrivateKey), data, p.optionalData("label"))
	if err != nil {
		panic(p.undecryptable())
	}
	return out
}
