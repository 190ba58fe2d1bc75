package access

import "slices"

// Right is how far a caller's say over a KV namespace goes. Each includes those before it.
type Right int

// The rights over a namespace.
const (
	NoRight Right = iota
	ReadPairs
	WritePairs
	ManageNamespace // rename and delete it
)

// RightOver returns the caller's right over the namespace with this public id
// and owner. As with a bucket, a key made for a namespace of root's may use it.
func (c Caller) RightOver(id, owner string) Right {
	named := c.Limits != nil && slices.Contains(c.Limits.Namespaces, id)
	owns := c.Root || !c.Anonymous() && c.User == owner
	switch {
	case c.Confined() && !named, !owns && (!named || owner != RootUser):
		return NoRight
	case c.ReadOnly():
		return ReadPairs
	case c.Confined():
		return WritePairs
	}
	return ManageNamespace
}

// CreatesNamespaces reports whether the caller may create a namespace.
func (c Caller) CreatesNamespaces() bool { return !c.Anonymous() && !c.Confined() && !c.ReadOnly() }
