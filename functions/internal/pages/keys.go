package pages

import (
	"encoding/binary"
	"fmt"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	heads    = keyspace.Pages + "h" // + id
	bodies   = keyspace.Pages + "p" // + id + page number
	overlays = keyspace.Pages + "s" // + id + page number
	chores   = keyspace.Pages + "c" // + id
	owners   = keyspace.Pages + "o" // + id
	alarms   = keyspace.Pages + "a" // + due time + id
	dropped  = keyspace.Pages + "d" // + namespace, for good
	unswept  = keyspace.Pages + "q" // + namespace, until its records are gone

	idBytes = 8 + 32
)

// ID names a database.
type ID struct {
	Namespace uint64
	Object    [32]byte
}

func (id ID) String() string { return fmt.Sprintf("%d/%x", id.Namespace, id.Object) }

func (id ID) key(prefix string) string {
	return namespaceKey(prefix, id.Namespace) + string(id.Object[:])
}

// idOf returns the id in which a key ends.
func idOf(key string) (ID, error) {
	if len(key) < idBytes {
		return ID{}, fmt.Errorf("%w: the key %q names no object", kvstore.ErrCorrupt, key)
	}
	raw := []byte(key[len(key)-idBytes:])
	return ID{Namespace: binary.BigEndian.Uint64(raw), Object: [32]byte(raw[8:])}, nil
}

func namespaceKey(prefix string, namespace uint64) string {
	return string(binary.BigEndian.AppendUint64([]byte(prefix), namespace))
}

func pageKey(prefix string, id ID, number uint32) string {
	return string(binary.BigEndian.AppendUint32([]byte(id.key(prefix)), number))
}

func numberOf(pageKey []byte) uint32 { return binary.BigEndian.Uint32(pageKey[len(pageKey)-4:]) }

func alarmKey(id ID, due int64) string {
	return id.key(string(binary.BigEndian.AppendUint64([]byte(alarms), uint64(due))))
}

func dueOf(alarmKey string) int64 {
	return int64(binary.BigEndian.Uint64([]byte(alarmKey[len(alarms):])))
}
