package readertest

import (
	"fmt"
	"strings"
)

// Versions returns every version and delete marker of a key, newest first. It
// fails if the key's ledger disagrees with them.
func (s *Store) Versions(bucketID, key string) (versions []Object, err error) {
	apart := s.Keys("v" + bucketID + strings.ReplaceAll(key, "\x00", "\x00\xfe") + "\x00\x01")
	var null uint64
	for i, record := range append([]string{"o" + bucketID + key}, apart...) {
		if _, ok := s.Pairs[record]; !ok {
			continue
		}
		o, err := s.object(record)
		if err != nil {
			return nil, err
		}
		if i > 0 && !strings.HasSuffix(record, u64(^o.Sequence)) {
			return nil, fmt.Errorf("version %x of %q is under another number", o.Sequence, key)
		}
		if i > 0 && o.Null {
			null = o.Sequence
		}
		versions = append(versions, o)
	}
	if len(apart) == 0 {
		return versions, nil
	}
	in := s.value("w" + bucketID + key)
	kept, newest, nullAt := in.uint(), in.uint(), in.uint()
	if kept != uint64(len(apart)) || newest != versions[0].Sequence || null != 0 && null != nullAt {
		return nil, fmt.Errorf("the ledger of %q disagrees with its versions", key)
	}
	return versions, in.end()
}
