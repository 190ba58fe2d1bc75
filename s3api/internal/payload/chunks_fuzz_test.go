package payload

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzChunksYieldTheDeclaredSizeHoweverTheyArrive(f *testing.F) {
	f.Add("5\r\nhello\r\n0\r\nx-amz-checksum-crc32:NhCmhg==\r\n\r\n", uint16(5), true)
	f.Add("2;chunk-signature=00\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n", uint16(5), false)
	f.Add("ffffffffffffffff\r\n", uint16(0), false)
	f.Fuzz(func(t *testing.T, body string, size uint16, hasTrailer bool) {
		trailer := ""
		if hasTrailer {
			trailer = "x-amz-checksum-crc32"
		}
		whole, err := io.ReadAll(newChunkReader(strings.NewReader(body), int64(size), nil, trailer))
		if err == nil && len(whole) != int(size) || len(whole) > int(size) {
			t.Errorf("got %d bytes of %d, and %v", len(whole), size, err)
		}
		slow, slowErr := io.ReadAll(newChunkReader(iotest.OneByteReader(strings.NewReader(body)), int64(size), nil, trailer))
		if (err == nil) != (slowErr == nil) || err == nil && !bytes.Equal(whole, slow) {
			t.Errorf("at once: %q, %v; byte by byte: %q, %v", whole, err, slow, slowErr)
		}
	})
}
