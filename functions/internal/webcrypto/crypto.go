// Package webcrypto is the Web Cryptography API on Go's crypto packages, with
// Cloudflare's additions: MD5, DigestStream and timingSafeEqual.
//
// An operation runs in the turn that calls it, and is charged to that request.
// Native code cannot be interrupted, so long work pauses at checkpoints, where
// the CPU limit can end one request instead of the whole runner.
package webcrypto

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
)

const (
	maxRandomBytes = 64 << 10 // in one call, by the standard
	pieceBytes     = 1 << 20  // hashed or ciphered between checkpoints
)

// Names of the DOMExceptions that the standard throws.
const (
	dataError      = "DataError"
	invalidAccess  = "InvalidAccessError"
	notSupported   = "NotSupportedError"
	operationError = "OperationError"
	syntaxError    = "SyntaxError"
)

// api is the cryptography of one isolate.
type api struct {
	*js.Realm
	events *events.API

	algorithms func() []*algorithm
	keys       func() *js.Class[key]
	subtles    func() *js.Class[subtle]
	idle       func() *goja.Program
}

// Install defines crypto, Crypto, SubtleCrypto and CryptoKey in a realm.
func Install(realm *js.Realm, ev *events.API) {
	a := &api{Realm: realm, events: ev}
	a.algorithms = sync.OnceValue(func() []*algorithm {
		return slices.Concat(secretAlgorithms(), derivingAlgorithms(), rsaAlgorithms(), curveAlgorithms())
	})
	a.keys = js.Global(realm, "CryptoKey", a.keyClass)
	a.subtles = js.Global(realm, "SubtleCrypto", a.subtleClass)
	a.idle = sync.OnceValue(func() *goja.Program { return goja.MustCompile("", "0", true) })
	class := js.Global(realm, "Crypto", a.cryptoClass)
	a.Lazy("crypto", func() goja.Value { return class().Wrap(a) })
}

func (a *api) cryptoClass(name string) *js.Class[api] {
	c := js.NewClass[api](a.Realm, name, nil)
	subtleObject := sync.OnceValue(func() *goja.Object { return a.subtles().Wrap(&subtle{a}) })
	digestStream := sync.OnceValue(a.digestStreamClass)
	c.Getter("subtle", func(*api) any { return subtleObject() })
	c.Getter("DigestStream", func(*api) any { return digestStream() })
	c.Method("getRandomValues", (*api).getRandomValues)
	c.Method("randomUUID", (*api).randomUUID)
	return c
}

func (a *api) getRandomValues(call js.Call) goja.Value {
	array := call.Argument(0)
	data := a.bytes(array, "the array")
	if kind := array.ToObject(a.Runtime).GetSymbol(goja.SymToStringTag); kind == nil || !strings.Contains(strings.ToLower(kind.String()), "int") {
		panic(a.fail("TypeMismatchError", "getRandomValues() needs an array of integers"))
	}
	if len(data) > maxRandomBytes {
		panic(a.fail("QuotaExceededError", "getRandomValues() fills at most %d bytes, not %d", maxRandomBytes, len(data)))
	}
	copy(data, random(len(data)))
	return array
}

func (a *api) randomUUID(js.Call) goja.Value {
	id := random(16)
	id[6], id[8] = id[6]&0x0F|0x40, id[8]&0x3F|0x80 // version 4 of RFC 9562
	return a.ToValue(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
}

func random(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data) // never fails
	return data
}

// checkpoint runs an empty program, which is where goja notices an interrupt.
func (a *api) checkpoint() {
	_, err := a.Runtime.RunProgram(a.idle())
	js.Check(err)
}

// inPieces passes data to fn a piece at a time, with checkpoints between.
func (a *api) inPieces(data []byte, fn func(piece []byte)) {
	for len(data) > pieceBytes {
		fn(data[:pieceBytes])
		data = data[pieceBytes:]
		a.checkpoint()
	}
	fn(data)
}

func (a *api) fail(name, format string, args ...any) *goja.Object {
	return a.events.Exception(name, format, args...)
}

// check throws err, if there is one, as the named DOMException.
func (a *api) check(name string, err error) {
	if err != nil {
		panic(a.fail(name, "%s", err))
	}
}

// bytes returns the script's own memory: copy whatever outlives the call.
func (a *api) bytes(value goja.Value, what string) []byte {
	data, ok := a.Bytes(value)
	if !ok {
		panic(a.NewTypeError("%s must be an ArrayBuffer or a view of one", what))
	}
	return data
}
