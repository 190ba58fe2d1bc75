package payload

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
)

const (
	maxLineBytes    = 4096 // a chunk's header or a trailer; real ones are under 100
	maxTrailerLines = 8    // a checksum, its signature and stray blank lines

	trailerSignature = "x-amz-trailer-signature"
)

// chunkReader decodes the aws-chunked framing:
//
//	SIZE[;chunk-signature=HEX] CRLF BYTES CRLF    repeated
//	0[;chunk-signature=HEX] CRLF
//	[CHECKSUM-HEADER:BASE64 CRLF [x-amz-trailer-signature:HEX CRLF]] CRLF
//
// A chunk may be the whole body, so its bytes are passed on before its
// signature is checked. The body's last bytes are held back until all the
// framing has been read: no consumer gets a complete body that is not sound.
type chunkReader struct {
	source  *bufio.Reader
	chain   *sigv4.Chain // nil when chunks are not signed
	trailer string       // the header that the trailer must hold, or ""

	unannounced int64 // bytes of the declared size that no chunk has claimed
	inChunk     int64 // bytes left in this chunk
	digest      hash.Hash
	signature   string // of this chunk
	checksum    string // the trailer's value, once read
	err         error
}

func newChunkReader(source io.Reader, size int64, chain *sigv4.Chain, trailer string) *chunkReader {
	c := &chunkReader{source: bufio.NewReaderSize(source, maxLineBytes), chain: chain, trailer: trailer, unannounced: size}
	if chain != nil {
		c.digest = sha256.New()
	}
	return c
}

func (c *chunkReader) Read(p []byte) (int, error) {
	if c.err == nil && c.inChunk == 0 {
		c.err = c.startChunk()
	}
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.source.Read(p[:min(int64(len(p)), c.inChunk)])
	c.inChunk -= int64(n)
	if c.chain != nil {
		c.digest.Write(p[:n])
	}
	switch {
	case err != nil && (c.inChunk > 0 || !errors.Is(err, io.EOF)):
		c.err = cutShort(err)
	case c.inChunk == 0:
		c.err = c.endChunk()
	}
	if c.err != nil && !errors.Is(c.err, io.EOF) {
		return 0, c.err
	}
	return n, nil
}

// finish checks that the body was read to a sound end. It reads the framing of
// an empty body, which a consumer has no reason to ask for.
func (c *chunkReader) finish() error {
	_, err := c.Read(nil)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, incomplete())
}

// startChunk reads a chunk's header. At the last chunk it reads on to the end
// of the body, and returns io.EOF if all is well.
func (c *chunkReader) startChunk() error {
	line, err := c.readLine()
	if err != nil {
		return cutShort(err)
	}
	digits, extension, _ := strings.Cut(line, ";")
	size, err := strconv.ParseInt(digits, 16, 64)
	switch {
	case err != nil || size < 0:
		return s3err.New(s3err.InvalidRequest, "A chunk of the body does not start with its size in hexadecimal.")
	case size > c.unannounced:
		return s3err.New(s3err.IncompleteBody, "The chunks hold more bytes than %s says.", decodedLengthHeader)
	case size == 0 && c.unannounced > 0:
		return s3err.New(s3err.IncompleteBody, "The chunks hold fewer bytes than %s says.", decodedLengthHeader)
	}
	c.signature = strings.TrimPrefix(extension, "chunk-signature=")
	c.inChunk = size
	c.unannounced -= size
	if size > 0 {
		return nil
	}
	if err := c.checkChunk(); err != nil {
		return err
	}
	if err := c.readTrailer(); err != nil {
		return err
	}
	return io.EOF
}

func (c *chunkReader) endChunk() error {
	line, err := c.readLine()
	if err != nil {
		return cutShort(err)
	}
	if line != "" {
		return s3err.New(s3err.IncompleteBody, "A chunk of the body is longer than its size says.")
	}
	if err := c.checkChunk(); err != nil || c.unannounced > 0 {
		return err
	}
	return c.startChunk()
}

func (c *chunkReader) checkChunk() error {
	if c.chain == nil {
		return nil
	}
	defer c.digest.Reset()
	return c.chain.Chunk(c.digest.Sum(nil), c.signature)
}

// readTrailer reads to the end of the body. Blank lines may come anywhere,
// since mc ends its checksum with "\n\r\n", but one must come last.
func (c *chunkReader) readTrailer() error {
	var signature string
	ended := false
	for range maxTrailerLines {
		line, err := c.readLine()
		if errors.Is(err, io.EOF) && ended {
			return c.checkTrailer(signature)
		}
		if err != nil {
			return cutShort(err)
		}
		name, value, _ := strings.Cut(line, ":")
		switch ended = line == ""; {
		case ended:
		case c.trailer != "" && c.checksum == "" && strings.EqualFold(name, c.trailer):
			c.checksum = strings.TrimSpace(value)
		case c.trailer != "" && strings.EqualFold(name, trailerSignature):
			signature = strings.TrimSpace(value)
		default:
			return s3err.New(s3err.MalformedTrailerError, "The body ends with a trailer that x-amz-trailer does not name.")
		}
	}
	return s3err.New(s3err.MalformedTrailerError, "The trailer must end within %d lines.", maxTrailerLines)
}

func (c *chunkReader) checkTrailer(signature string) error {
	switch {
	case c.trailer == "":
		return nil
	case c.checksum == "":
		return s3err.New(s3err.MalformedTrailerError, "The body ends without its %s trailer.", c.trailer)
	case c.chain == nil:
		return nil
	}
	digest := sha256.Sum256([]byte(c.trailer + ":" + c.checksum + "\n"))
	return c.chain.Trailer(digest[:], signature)
}

// readLine returns io.EOF only if the body ends between lines.
func (c *chunkReader) readLine() (string, error) {
	line, err := c.source.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return "", s3err.New(s3err.InvalidRequest, "A line of the body's chunk framing is over %d bytes.", maxLineBytes)
	case err != nil && len(line) > 0:
		return "", cutShort(err)
	}
	return strings.TrimRight(string(line), "\r\n"), err
}
