package remotefs

import (
	"encoding/binary"
	"fmt"
	"io"
)

const (
	maxFrameBytes = 32 << 10 // a path, an error that quotes one, or a small read

	// A body up to this size is copied behind its message, to be sent as one.
	joinBytes = 32 << 10
)

// send writes a message to a stream behind its length, and then a body.
func send(to io.Writer, message, body []byte) error {
	frame := append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), message...)
	if len(body) <= joinBytes {
		frame, body = append(frame, body...), nil
	}
	_, err := to.Write(frame)
	if err == nil && body != nil {
		_, err = to.Write(body)
	}
	return err
}

// receive reads a message, and leaves any body in the stream.
func receive(from io.Reader) ([]byte, error) {
	var length [4]byte
	if _, err := io.ReadFull(from, length[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(length[:])
	if size > maxFrameBytes {
		return nil, fmt.Errorf("a message of %d bytes is too long", size)
	}
	message := make([]byte, size)
	_, err := io.ReadFull(from, message)
	return message, err
}
