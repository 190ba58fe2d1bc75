package readertest

import (
	"encoding/binary"
	"slices"
)

const (
	storeCipher, customerCipher = 1, 2

	dataKeyContext = "object data key"
	chunkBoxBytes  = 12 + 65536 + 16
)

// piece is the stored bytes of a whole blob, or of one part.
type piece struct {
	number uint64
	bytes  []byte
}

// plaintext joins pieces, and decrypts them if the envelope has a key.
func (s *Store) plaintext(pieces []piece, cipher uint64, wrapped []byte) (body []byte, err error) {
	var key []byte
	switch cipher {
	case storeCipher:
		key, err = s.Unseal(wrapped, dataKeyContext)
	case customerCipher:
		key, err = decrypt(s.CustomerKey, wrapped, dataKeyContext)
	}
	for _, p := range pieces {
		if key != nil && err == nil {
			p.bytes, err = p.decrypt(key)
		}
		body = append(body, p.bytes...)
	}
	return body, err
}

func (p piece) decrypt(key []byte) (plain []byte, err error) {
	boxes := slices.Collect(slices.Chunk(p.bytes, chunkBoxBytes))
	for i, box := range boxes {
		last := "\x00"
		if i == len(boxes)-1 {
			last = "\x01"
		}
		chunk, err := decrypt(key, box, string(binary.BigEndian.AppendUint32(nil, uint32(p.number)))+u64(uint64(i))+last)
		if err != nil {
			return nil, err
		}
		plain = append(plain, chunk...)
	}
	return plain, nil
}
