package readertest

import (
	"cmp"
	"encoding/json"
	"errors"
)

// Value is what a KV key holds.
type Value struct {
	Body       []byte
	Metadata   string
	Expiration uint64
}

// NamespaceNumber returns the number of the namespace with a title, as keys spell it.
func (s *Store) NamespaceNumber(title string) (string, error) {
	var namespace struct{ Number uint64 }
	err := json.Unmarshal(s.Pairs["Nn"+string(s.Pairs["Nt"+title].Value)].Value, &namespace)
	return u64(namespace.Number), err
}

// Values returns a namespace's values, by key.
func (s *Store) Values(number string) (map[string]Value, error) {
	values := map[string]Value{}
	for _, key := range s.Keys("V" + number) {
		in := s.value(key)
		size, _ := in.uint(), in.bytes()
		v := Value{Expiration: in.uint(), Metadata: in.text()}
		pieces, err := s.blob(in.uint())
		v.Body = append(v.Body, in.bytes()...)
		for _, p := range pieces {
			v.Body = append(v.Body, p.bytes...)
		}
		if err := cmp.Or(err, in.end()); err != nil {
			return nil, err
		}
		if uint64(len(v.Body)) != size {
			return nil, errors.New("a KV value does not have its size")
		}
		values[key[9:]] = v
	}
	return values, nil
}
