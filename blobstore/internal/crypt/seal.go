package crypt

import (
	"crypto/cipher"
	"io"
)

// Sealer reads as the encrypted form of one part.
type Sealer struct {
	aead  cipher.AEAD
	part  int
	from  io.Reader
	chunk int64
	plain []byte // with room for one byte of the next chunk, which shows that there is one
	room  []byte
	ready []byte
	err   error
}

// NewSealer returns a Sealer of a part of size bytes, or -1 if that is not known.
func NewSealer(aead cipher.AEAD, part int, from io.Reader, size int64) *Sealer {
	if size < 0 || size > chunkBytes {
		size = chunkBytes
	}
	return &Sealer{aead: aead, part: part, from: from, plain: make([]byte, 0, size+1), room: make([]byte, 0, size+overheadBytes)}
}

// Read implements io.Reader.
func (s *Sealer) Read(p []byte) (int, error) {
	if len(s.ready) == 0 && s.err == nil {
		s.sealNext()
	}
	if len(s.ready) == 0 {
		return 0, s.err
	}
	n := copy(p, s.ready)
	s.ready = s.ready[n:]
	return n, nil
}

func (s *Sealer) sealNext() {
	for len(s.plain) < cap(s.plain) && s.err == nil {
		var n int
		n, s.err = s.from.Read(s.plain[len(s.plain):cap(s.plain)])
		s.plain = s.plain[:len(s.plain)+n]
	}
	if s.err != nil && s.err != io.EOF || len(s.plain) == 0 { //nolint:errorlint // A wrapped EOF is a body that was cut short.
		return
	}
	size := min(len(s.plain), chunkBytes)
	last := size == len(s.plain)
	s.ready = s.aead.Seal(s.room, nil, s.plain[:size], place(s.part, s.chunk, last))
	s.plain, s.chunk = s.plain[:copy(s.plain, s.plain[size:])], s.chunk+1
	if !last && s.err != nil { // the end came with the extra byte
		s.from, s.err = eof{}, nil
	}
}

type eof struct{}

func (eof) Read([]byte) (int, error) { return 0, io.EOF }
