package readertest

import (
	"encoding/binary"
	"errors"
)

// fields takes a binary value apart. Go makes calls from left to right, so a
// composite literal reads its fields in the order written.
type fields struct {
	rest []byte
	bad  bool
}

func (f *fields) uint() uint64 {
	v, n := binary.Uvarint(f.rest)
	if n <= 0 {
		f.rest, f.bad = nil, true
		return 0
	}
	f.rest = f.rest[n:]
	return v
}

func (f *fields) bytes() []byte {
	n := f.uint()
	if n > uint64(len(f.rest)) {
		f.rest, f.bad = nil, true
		return nil
	}
	b := f.rest[:n]
	f.rest = f.rest[n:]
	return b
}

func (f *fields) text() string { return string(f.bytes()) }

func (f *fields) list() map[string]string {
	list := map[string]string{}
	for n := f.uint(); n > 0 && !f.bad; n-- {
		name := f.text()
		list[name] = f.text()
	}
	return list
}

func (f *fields) checksum() Checksum { return Checksum{f.uint(), f.uint(), f.text()} }

func (f *fields) attributes(o *Object) {
	o.Header, o.Tags = f.list(), f.list()
	if f.uint() == 1 {
		for n := f.uint(); n > 0 && !f.bad; n-- {
			o.Grants = append(o.Grants, [3]string{f.text(), f.text(), f.text()})
		}
	}
	if o.Mode = f.text(); o.Mode != "" {
		o.UntilMillis = f.uint()
	}
	o.Hold = f.text()
}

func (f *fields) end() error {
	if f.bad || len(f.rest) > 0 {
		return errors.New("a value does not have its documented fields")
	}
	return nil
}

func u64(v uint64) string { return string(binary.BigEndian.AppendUint64(nil, v)) }

func (s *Store) value(key string) *fields { return &fields{rest: s.Pairs[key].Value} }
