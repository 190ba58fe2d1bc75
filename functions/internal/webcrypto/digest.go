package webcrypto

import (
	"crypto"
	_ "crypto/md5" // each registers its crypto.Hash
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"hash"
	"hash/crc32"
	"math/big"
	"strings"

	"github.com/dop251/goja"
	"github.com/minio/crc64nvme"

	"github.com/ledgestore/ledge/functions/internal/js"
)

func (a *api) hashOf(identifier goja.Value) crypto.Hash {
	name, _ := a.named(identifier)
	for _, h := range []crypto.Hash{crypto.SHA256, crypto.SHA1, crypto.SHA384, crypto.SHA512, crypto.MD5} {
		if strings.EqualFold(h.String(), name) {
			return h
		}
	}
	panic(a.fail(notSupported, "the hash %.64q is not supported: use SHA-1, SHA-256, SHA-384, SHA-512 or MD5", name))
}

func (d dictionary) hash() crypto.Hash { return d.hashOf(d.required("hash")) }

// hashSuffix is how the names of RFC 7518 end for a hash, as in "HS256".
func hashSuffix(h crypto.Hash) string { return strings.TrimPrefix(h.String(), "SHA-") }

func (a *api) feed(h hash.Hash, data []byte) {
	a.inPieces(data, func(piece []byte) { h.Write(piece) })
}

func (a *api) sum(h hash.Hash, data []byte) []byte {
	a.feed(h, data)
	return h.Sum(nil)
}

// streamHash also knows the checksums that only a DigestStream takes.
func (a *api) streamHash(identifier goja.Value) hash.Hash {
	switch name, _ := a.named(identifier); strings.ToLower(name) {
	case "crc32":
		return crc32.NewIEEE()
	case "crc32c":
		return crc32.New(crc32.MakeTable(crc32.Castagnoli))
	case "crc64nvme":
		return crc64nvme.New()
	}
	return a.hashOf(identifier).New()
}

// digestStreamClass is a WritableStream that keeps only the hash of its input.
func (a *api) digestStreamClass() *goja.Object {
	writable := a.Builtin("WritableStream")
	return a.Subclass("DigestStream", writable, func(call goja.ConstructorCall) *goja.Object {
		a.NeedNew(call, "DigestStream")
		stream := a.newDigestStream(writable, a.streamHash(call.Argument(0)))
		js.Check(stream.SetPrototype(call.This.Prototype()))
		return stream
	})
}

func (a *api) newDigestStream(writable *goja.Object, h hash.Hash) *goja.Object {
	digest, resolve, reject := a.Runtime.NewPromise()
	var written int64
	sink := a.NewObject()
	on := func(name string, fn func(argument goja.Value)) {
		js.Check(sink.Set(name, a.Function(name, func(call js.Call) goja.Value {
			fn(call.Argument(0))
			return goja.Undefined()
		})))
	}
	on("write", func(chunk goja.Value) {
		data, ok := a.Bytes(chunk)
		if goja.IsString(chunk) {
			data = []byte(chunk.String())
		} else if !ok {
			thrown := a.NewTypeError("a DigestStream takes only bytes and strings")
			js.Check(reject(thrown))
			panic(thrown)
		}
		a.feed(h, data)
		written += int64(len(data))
	})
	on("close", func(goja.Value) { js.Check(resolve(a.NewBuffer(h.Sum(nil)))) })
	on("abort", func(reason goja.Value) { js.Check(reject(reason)) })

	stream := a.Construct(writable, sink)
	count := a.Function("bytesWritten", func(js.Call) goja.Value { return a.ToValue(big.NewInt(written)) })
	js.Check(stream.DefineAccessorProperty("bytesWritten", count, nil, goja.FLAG_TRUE, goja.FLAG_TRUE))
	js.Check(stream.DefineDataProperty("digest", a.ToValue(digest), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE))
	return stream
}
