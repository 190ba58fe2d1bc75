package readertest

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Object is an object, or an unfinished upload with its parts end to end.
type Object struct {
	Body         []byte
	Size, Millis uint64
	MD5          []byte
	Parts        uint64
	Owner        string
	Checksum     Checksum
	Sequence     uint64
	Null, Marker bool
	Cipher       uint64
	Header, Tags map[string]string
	Grants       [][3]string // user, group, permission
	Mode, Hold   string
	UntilMillis  uint64
}

// Checksum is an object's optional checksum.
type Checksum struct {
	Algorithm, Parts uint64
	Digest           string
}

// Keys returns the metadata keys under a prefix, in order.
func (s *Store) Keys(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Pairs)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

// Counter returns the counter under key.
func (s *Store) Counter(key string) int64 {
	if p, ok := s.Pairs[key]; ok {
		return int64(binary.BigEndian.Uint64(p.Value))
	}
	return 0
}

// BucketID returns a bucket's id as keys spell it.
func (s *Store) BucketID(name string) (string, error) {
	var bucket struct{ ID uint64 }
	err := json.Unmarshal(s.Pairs["b"+name].Value, &bucket)
	return u64(bucket.ID), err
}

// Objects returns a bucket's objects, by key.
func (s *Store) Objects(bucketID string) (map[string]Object, error) {
	objects := map[string]Object{}
	for _, key := range s.Keys("o" + bucketID) {
		o, err := s.object(key)
		if err != nil {
			return nil, err
		}
		objects[key[9:]] = o
	}
	return objects, nil
}

func (s *Store) object(key string) (Object, error) {
	in := s.value(key)
	o := Object{Size: in.uint(), Millis: in.uint(), MD5: in.bytes(), Parts: in.uint(), Owner: in.text(), Checksum: in.checksum()}
	blob, _ := in.uint(), in.uint()
	o.Sequence, o.Null, o.Marker, o.Cipher = in.uint(), in.uint() == 1, in.uint() == 1, in.uint()
	wrapped := in.bytes()
	in.attributes(&o)
	pieces, err := s.blob(blob)
	if err = cmp.Or(err, in.end()); err == nil {
		o.Body, err = s.plaintext(pieces, o.Cipher, wrapped)
	}
	return o, err
}

// Uploads returns a bucket's newest unfinished upload of each key.
func (s *Store) Uploads(bucketID string) (map[string]Object, error) {
	uploads := map[string]Object{}
	for _, key := range s.Keys("u" + bucketID) {
		in := s.value(key)
		o := Object{Millis: in.uint(), Owner: in.text(), Checksum: Checksum{Algorithm: in.uint()}}
		_, o.Cipher = in.uint(), in.uint()
		wrapped := in.bytes()
		in.attributes(&o)
		pieces, err := s.parts(key[len(key)-8:])
		if err = cmp.Or(err, in.end()); err == nil {
			o.Body, err = s.plaintext(pieces, o.Cipher, wrapped)
		}
		if err != nil {
			return nil, err
		}
		uploads[strings.ReplaceAll(key[9:len(key)-10], "\x00\xfe", "\x00")] = o
	}
	return uploads, nil
}

func (s *Store) parts(uploadID string) (pieces []piece, err error) {
	for _, key := range s.Keys("p" + uploadID)[1:] { // the counter comes first
		in := s.value(key)
		_, _, _, _, blob := in.uint(), in.uint(), in.bytes(), in.checksum(), in.uint()
		part, err := s.blob(blob)
		if err := cmp.Or(err, in.end()); err != nil {
			return nil, err
		}
		for _, p := range part {
			pieces = append(pieces, piece{binary.BigEndian.Uint64([]byte(key[9:])), p.bytes})
		}
	}
	return pieces, nil
}
