package namespace

import (
	"encoding/binary"

	"github.com/ledgestore/ledge/internal/keyspace"
)

// These keys are part of the disk format.
const (
	lastNumberKey   = keyspace.Namespace + "i"
	countKey        = keyspace.Namespace + "c"
	namespacePrefix = keyspace.Namespace + "n" // + id
	titlePrefix     = keyspace.Namespace + "t" // + title
	totalsPrefix    = keyspace.Namespace + "s" // + number + counter
	deletedPrefix   = keyspace.Namespace + "d" // + number
	expiryPrefix    = keyspace.Namespace + "e" // + expiration + the pair's own key

	numberBytes = 8
)

// numbered returns prefix, n and rest as one key. Keys sort by n.
func numbered(prefix string, n uint64, rest string) string {
	var encoded [numberBytes]byte
	binary.BigEndian.PutUint64(encoded[:], n)
	return prefix + string(encoded[:]) + rest
}

// splitNumbered undoes numbered.
func splitNumbered(prefix, key string) (n uint64, rest string) {
	var encoded [numberBytes]byte
	rest = key[len(prefix):]
	rest = rest[copy(encoded[:], rest):]
	return binary.BigEndian.Uint64(encoded[:]), rest
}

func pairKey(number uint64, key string) string { return numbered(keyspace.Pair, number, key) }

func expiryKey(r *record) string {
	return numbered(expiryPrefix, uint64(r.Expiration), pairKey(r.namespace, r.Key))
}
