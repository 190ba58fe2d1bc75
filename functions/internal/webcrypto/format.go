package webcrypto

import (
	"bytes"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/x509"

	"github.com/dop251/goja"
)

const (
	maxDERBytes     = 4 << 10   // holds the largest key that is accepted, and bounds the work of parsing
	maxSecretBytes  = 64 << 10  // of a secret key, or of derived bits
	maxWrappedBytes = 128 << 10 // holds the largest secret as a JSON Web Key
)

func (s *subtle) importKey(args []goja.Value) goja.Value {
	return s.read(s.formatOf(args[0]), args[1], args[2], args[3], args[4])
}

func (s *subtle) exportKey(args []goja.Value) goja.Value {
	return s.write(s.formatOf(args[0]), s.keyOf(args[1]))
}

func (s *subtle) wrapKey(args []goja.Value) goja.Value {
	format := s.formatOf(args[0])
	alg, p := s.normalize(args[3])
	exported := s.write(format, s.keyOf(args[1]))
	data, isBytes := s.Bytes(exported)
	if !isBytes {
		data = []byte(s.JSON("stringify", exported).String())
	}
	wrap := alg.encrypt
	if alg.wrap != nil {
		wrap = alg.wrap
		if !isBytes { // JSON may end in spaces, and AES-KW takes only whole blocks
			data = append(data, bytes.Repeat([]byte(" "), -len(data)&(halfBlock-1))...)
		}
	}
	return s.NewBuffer(apply(alg, p, "wrapKey", wrap, args[2], data))
}

func (s *subtle) unwrapKey(args []goja.Value) goja.Value {
	format, wrapped := s.formatOf(args[0]), s.bytes(args[1], "the wrapped key")
	s.limitKey(len(wrapped), maxWrappedBytes)
	alg, p := s.normalize(args[3])
	unwrap := alg.decrypt
	if alg.unwrap != nil {
		unwrap = alg.unwrap
	}
	data := apply(alg, p, "unwrapKey", unwrap, args[2], wrapped)
	exported := s.NewBuffer(data)
	if format == "jwk" {
		// The parser's own error could quote the secret.
		if s.Try(func() { exported = s.JSON("parse", s.ToValue(string(data))) }) != nil {
			panic(s.fail(dataError, "the unwrapped key is not JSON"))
		}
	}
	return s.read(format, exported, args[4], args[5], args[6])
}

func (a *api) formatOf(value goja.Value) string {
	switch format := value.String(); format {
	case "raw", "spki", "pkcs8", "jwk":
		return format
	default:
		panic(a.NewTypeError("%.64q is not a key format: use raw, spki, pkcs8 or jwk", format))
	}
}

func (a *api) limitKey(size, limit int) {
	if size > limit {
		panic(a.fail(dataError, "the key data is %d bytes long, and the limit is %d", size, limit))
	}
}

// read imports a key.
func (a *api) read(format string, data, identifier, extractable, usages goja.Value) goja.Value {
	alg, p := a.normalize(identifier)
	if format == "jwk" {
		return a.keys().Wrap(readJWK(alg, p, data, extractable.ToBoolean(), a.usagesOf(usages)))
	}
	material := parseBytes(alg, p, format, a.bytes(data, "the key data"))
	return a.keys().Wrap(newKey(alg, p, material, extractable.ToBoolean(), a.usagesOf(usages)))
}

func parseBytes(alg *algorithm, p dictionary, format string, data []byte) any {
	if format == "raw" {
		p.supports(alg, "the raw format", alg.parse != nil)
		p.limitKey(len(data), maxSecretBytes)
		return alg.parse(p, bytes.Clone(data))
	}
	p.supports(alg, "the "+format+" format", alg.publicUsages != nil)
	p.limitKey(len(data), maxDERBytes)
	parse := x509.ParsePKIXPublicKey
	if format == "pkcs8" {
		parse = x509.ParsePKCS8PrivateKey
	}
	material, err := parse(bytes.Clone(data))
	if err != nil {
		panic(p.fail(dataError, "the key data is not valid %s in DER: %s", format, err))
	}
	return material
}

// write exports a key.
func (a *api) write(format string, k *key) goja.Value {
	if !k.extractable {
		panic(a.fail(invalidAccess, "the key is not extractable"))
	}
	var data []byte
	var err error
	switch kind := k.kind(); {
	case format == "jwk":
		return a.writeJWK(k)
	case format == "raw" && kind != "private" && k.alg.parse != nil:
		data = a.rawBytes(k.material)
	case format == "spki" && kind == "public":
		data, err = x509.MarshalPKIXPublicKey(k.material)
	case format == "pkcs8" && kind == "private":
		data, err = x509.MarshalPKCS8PrivateKey(k.material)
	default:
		a.supports(k.alg, "the "+format+" format", kind != "secret" && (format != "raw" || k.alg.parse != nil))
		panic(a.fail(invalidAccess, "a %s key cannot be exported as %s", kind, format))
	}
	a.check(operationError, err)
	return a.NewBuffer(data)
}

// rawBytes returns a copy of a secret, or of a curve's point or scalar.
func (a *api) rawBytes(material any) (raw []byte) {
	var err error
	switch m := material.(type) {
	case []byte:
		raw = bytes.Clone(m)
	case ed25519.PublicKey:
		raw = bytes.Clone(m)
	case ed25519.PrivateKey:
		raw = m.Seed()
	case *ecdh.PublicKey:
		raw = m.Bytes()
	case *ecdh.PrivateKey:
		raw = m.Bytes()
	case *ecdsa.PublicKey:
		raw, err = m.Bytes()
	case *ecdsa.PrivateKey:
		raw, err = m.Bytes()
	}
	a.check(operationError, err)
	return raw
}
