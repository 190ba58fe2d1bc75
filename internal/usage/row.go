package usage

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
)

const (
	secondsPerDay = 24 * 60 * 60

	// A counter's key is the prefix, the day, the bucket's id, the counter's
	// position and the bucket's name. The day leads so that a month is one
	// scan, and the name is kept so that a deleted bucket's use is still shown.
	bucketPrefix = keyspace.Usage + "b"
	idOffset     = len(bucketPrefix) + len(time.DateOnly)
	fieldOffset  = idOffset + 8
	nameOffset   = fieldOffset + 1
)

// row is one bucket on one day. Operations on no bucket have id 0 and no name.
type row struct {
	day  int64 // since 1970, in UTC
	id   uint64
	name string
}

func (r row) date() string {
	return time.Unix(r.day*secondsPerDay, 0).UTC().Format(time.DateOnly)
}

func (r row) key(field int) string {
	key := binary.BigEndian.AppendUint64([]byte(bucketPrefix+r.date()), r.id)
	return string(append(key, byte(field))) + r.name
}

// decodeCounter returns the bucket that a stored counter belongs to, and its value.
func decodeCounter(key string, value int64) (bucket string, c Counts, err error) {
	fields := c.fields()
	if len(key) < nameOffset || int(key[fieldOffset]) >= len(fields) {
		return "", Counts{}, fmt.Errorf("malformed usage key %q", key)
	}
	*fields[key[fieldOffset]] = value
	return key[nameOffset:], c, nil
}
