package spool

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"io"
)

// scrambler encrypts one file under a key that never leaves memory. A stream
// may come from an encrypted object, and an unlinked file's blocks stay on the disk.
type scrambler struct{ block cipher.Block }

func newScrambler() (scrambler, error) {
	key := make([]byte, 32)
	rand.Read(key)
	block, err := aes.NewCipher(key)
	return scrambler{block}, err
}

// streamAt returns the key stream from a byte of the file on.
func (s scrambler) streamAt(offset int64) cipher.Stream {
	var counter, passed [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(s.block, counter[:])
	skip := passed[:offset%aes.BlockSize]
	stream.XORKeyStream(skip, skip)
	return stream
}

func (s scrambler) writer(file io.Writer) io.Writer {
	return cipher.StreamWriter{S: s.streamAt(0), W: file}
}

func (s scrambler) reader(file io.ReaderAt, offset, length int64) io.Reader {
	return cipher.StreamReader{S: s.streamAt(offset), R: io.NewSectionReader(file, offset, length)}
}
