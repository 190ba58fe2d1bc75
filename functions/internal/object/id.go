package object

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// An id is a base, which is random or a hash of a name, and a tag that ties it
// to its namespace. The tag catches mistakes and made-up ids; it is no secret.
// Stored objects are found by their ids, so none of this may ever change.
const (
	idBytes   = 32
	baseBytes = 20

	ofName = 'n' // what a digest is of
	ofBase = 'b'
)

var (
	errSpelling  = errors.New("must be 64 hex digits")
	errNamespace = errors.New("is not valid for this namespace")
)

// id is a DurableObjectId.
type id struct {
	bytes [idBytes]byte
	name  string
	named bool
}

func digest(namespace uint64, of byte, data []byte) []byte {
	mac := hmac.New(sha256.New, binary.BigEndian.AppendUint64([]byte{of}, namespace))
	mac.Write(data)
	return mac.Sum(nil)
}

func tagged(namespace uint64, base []byte) (bytes [idBytes]byte) {
	copy(bytes[:baseBytes], base)
	copy(bytes[baseBytes:], digest(namespace, ofBase, bytes[:baseBytes]))
	return bytes
}

func idFromName(namespace uint64, name string) *id {
	return &id{bytes: tagged(namespace, digest(namespace, ofName, []byte(name))), name: name, named: true}
}

func uniqueID(namespace uint64) *id {
	var base [baseBytes]byte
	_, _ = rand.Read(base[:]) // never fails
	return &id{bytes: tagged(namespace, base[:])}
}

func parseID(namespace uint64, text string) (*id, error) {
	bytes, err := hex.DecodeString(text)
	if err != nil || len(bytes) != idBytes {
		return nil, errSpelling
	}
	parsed := &id{bytes: [idBytes]byte(bytes)}
	return parsed, parsed.check(namespace)
}

func (i *id) check(namespace uint64) error {
	if tagged(namespace, i.bytes[:]) != i.bytes {
		return errNamespace
	}
	return nil
}

func (i *id) nameValue() any {
	if !i.named {
		return goja.Undefined()
	}
	return i.name
}

func (a *API) idClass(name string) *js.Class[id] {
	c := js.NewClass[id](a.Realm, name, nil)
	c.Getter("jurisdiction", func(*id) any { return goja.Undefined() })
	c.Method("toString", func(i *id, _ js.Call) goja.Value { return a.ToValue(hex.EncodeToString(i.bytes[:])) })
	c.Method("equals", func(i *id, call js.Call) goja.Value { return a.ToValue(a.idOf(call.Argument(0)).bytes == i.bytes) })
	return c
}

// wrapID gives an id its name as a property of its own, which JSON and the console show.
func (a *API) wrapID(i *id) goja.Value {
	object := a.ids().Wrap(i)
	js.Check(object.DefineDataProperty("name", a.ToValue(i.nameValue()), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE))
	return object
}

func (a *API) idOf(value goja.Value) *id {
	i := js.As[id](a.Realm, value)
	if i == nil {
		panic(a.NewTypeError("a DurableObjectId was expected: make one with idFromName(), newUniqueId() or idFromString()"))
	}
	return i
}
