package wire

import (
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// The frames of RPC. What a script lets another call is an export: a stream of
// its request that is never pulled, and whose Release disposes of it. Whoever
// may call it holds it as a handle, and disposes of it with CallCancel.
const (
	Open        Kind = 28 // Entry: begin a request that exports that entrypoint, as EntryExport
	VisitExport Kind = 29 // Invocation, answered with a Result
	VisitMethod Kind = 30 // the same, of an object itself

	CallInvoke Kind = 148 // RemoteCall, returns Result
)

// EntryExport is the first number that a request gives out.
const EntryExport = 1

// Parcel is a structured value, with the bodies and the stubs that it refers to by position.
type Parcel struct {
	Value  Body
	Bodies []Body
	Stubs  []Body
}

func (m *Parcel) fields(c *codec) {
	m.Value.fields(c)
	c.parts(&m.Bodies)
	c.parts(&m.Stubs)
}

func (c *codec) parts(parts *[]Body) {
	if n := c.count(len(*parts)); c.decoding && n > limits.RPCParts+1 { // the one is a receipt
		c.fail()
	} else if c.decoding && n > 0 {
		*parts = make([]Body, n)
	}
	for i := range *parts {
		(*parts)[i].fields(c)
	}
}

// Invocation calls the method at the end of a path of properties, or reads the property there.
type Invocation struct {
	Export uint32 // or zero for an object itself
	Path   []string
	Get    bool
	Args   Parcel // an array
}

func (m *Invocation) fields(c *codec) {
	number(c, &m.Export)
	if n := c.count(len(m.Path)); c.decoding && n > limits.RPCPathNames {
		c.fail()
	} else if c.decoding {
		m.Path = make([]string, n)
	}
	for i := range m.Path {
		c.string(&m.Path[i])
	}
	c.bool(&m.Get)
	m.Args.fields(c)
}

// CheckPath reports whether an Invocation's path is within the limits.
func CheckPath(path []string) error {
	if len(path) > limits.RPCPathNames {
		return fmt.Errorf("an RPC call may go through at most %d properties", limits.RPCPathNames)
	}
	if slices.ContainsFunc(path, func(name string) bool { return len(name) > limits.RPCNameBytes }) {
		return fmt.Errorf("the name of an RPC method may have at most %d bytes", limits.RPCNameBytes)
	}
	return nil
}

// RemoteCall is an Invocation of an object, of a service binding, or else of the stub whose handle is Export.
type RemoteCall struct {
	Invocation
	Object  *ObjectRef
	Binding string
	Props   []byte // as in a Subrequest
}

func (m *RemoteCall) fields(c *codec) {
	m.Invocation.fields(c)
	c.string(&m.Binding)
	c.props(&m.Props)
	if optional(c, &m.Object) {
		m.Object.fields(c)
	}
}

func (c *codec) props(props *[]byte) {
	if c.bytes(props); c.decoding && len(*props) > limits.PropsBytes {
		c.fail()
	}
}

// Result is what an Invocation returned or threw.
type Result struct {
	Threw bool
	Value Parcel
}

func (m *Result) fields(c *codec) {
	c.bool(&m.Threw)
	m.Value.fields(c)
}
