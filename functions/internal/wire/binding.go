package wire

// Member is one property of a script's env. What a binding leads to is known
// only to the server.
type Member struct {
	Name string
	Kind MemberKind
	JSON []byte // a variable's value

	Namespace uint64 // an ObjectNamespace's id, or zero if its class does not exist
}

// MemberKind says which API a Member has.
type MemberKind uint8

// The kinds of member.
const (
	Variable MemberKind = iota
	KVNamespace
	R2Bucket
	Fetcher // another script, or the static assets
	ObjectNamespace
	D1Database
	Hyperdrive
)

// AttachedBinding names the binding of a gatekeeper to its bucket. No member of
// env can have such a name.
func AttachedBinding(bucket string) string { return "/" + bucket }

// LoopbackPrefix, before the name of an export, names a member of ctx.exports.
// Neither a member of env nor an AttachedBinding can have such a name.
const LoopbackPrefix = "\x01"

// Operation calls a method of a binding, of whatever kind. Its arguments are
// JSON, and travel as a body so that they need not fit a frame.
type Operation struct {
	Binding, Method string
	Args            Body
	Body            Body
}

func (m *Operation) fields(c *codec) {
	c.string(&m.Binding)
	c.string(&m.Method)
	m.Args.fields(c)
	m.Body.fields(c)
}

// Outcome is what an Operation returns: a value in JSON, and perhaps a body.
type Outcome struct{ Value, Body Body }

func (m *Outcome) fields(c *codec) {
	m.Value.fields(c)
	m.Body.fields(c)
}
