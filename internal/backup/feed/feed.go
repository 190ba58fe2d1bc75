// Package feed carries one moment of a running store over a connection, from
// the server to the command that writes a backup. The moment is held for
// exactly as long as the connection lasts, so a dead client leaves nothing behind.
//
// The client asks for the moment with an empty frame. The server then sends:
//
//  1. The Header.
//  2. Batches of records, and then an empty one.
//  3. The total size of the blobs.
//  4. Pages of blobs, and then an empty one. The client answers each page with
//     a flag for each blob, and is sent the bytes of those that it flagged.
//
// Each frame waits for an empty one from the client. So the server never
// blocks in a write, however slow the client's destination is.
package feed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/drive"
)

const (
	batchBytes    = 1 << 20  // a frame takes no further record or byte once this full
	maxFrameBytes = 16 << 20 // a full batch and the largest record
	pageBlobs     = 4096

	// patience is how long a silent client keeps the store's space from being freed.
	patience = 30 * time.Minute

	headBytes = 1 + 4 + 8 // kind, length, checksum
)

// The kinds of frame.
const (
	content byte = iota
	failure      // the text of an error, and the last frame
)

// Header describes the moment.
type Header struct {
	ID    string      `json:"id"` // of the backup; ids sort by time
	Store string      `json:"store"`
	Taken time.Time   `json:"taken"`
	Keys  []drive.Key `json:"keys"` // the store keys, bare

	// Lineage is the backups, oldest first, in which a blob's id means the same bytes as now.
	Lineage []string `json:"lineage"`
}

func writeFrame(w io.Writer, kind byte, payload []byte) error {
	head := binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(payload)))
	if _, err := w.Write(binary.BigEndian.AppendUint64(head, xxh3.Hash(payload))); err != nil || len(payload) == 0 {
		return err
	}
	_, err := w.Write(payload)
	return err
}

// readFrame returns a payload of at most limit bytes, in buffer if it fits.
func readFrame(r io.Reader, buffer []byte, limit int) ([]byte, error) {
	var head [headBytes]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return nil, lost(err)
	}
	length := int(binary.BigEndian.Uint32(head[1:]))
	if length > limit {
		return nil, fmt.Errorf("a frame of %d bytes arrived, where %d is the limit", length, limit)
	}
	payload := slices.Grow(buffer[:0], length)[:length]
	switch _, err := io.ReadFull(r, payload); {
	case err != nil:
		return nil, lost(err)
	case xxh3.Hash(payload) != binary.BigEndian.Uint64(head[5:]):
		return nil, errors.New("a frame was damaged on the network")
	case head[0] != content:
		return nil, errors.New(string(payload))
	}
	return payload, nil
}

// lost must not wrap io.EOF, which would pass for the end of a blob.
func lost(err error) error { return errors.New("lost the connection: " + err.Error()) }
