package journal

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// A frame is a checksum of what follows it, the record's number, the payload's
// length and the payload. Zeros pad it to a whole sector, so that no later
// write can tear a sector that has been acknowledged.
const (
	sectorBytes = 4096

	numberAt    = 8
	lengthAt    = 16
	headerBytes = 20

	// MaxPayloadBytes bounds a record.
	MaxPayloadBytes = 24 << 20
)

func frameSize(payload int) int {
	return (headerBytes + payload + sectorBytes - 1) / sectorBytes * sectorBytes
}

func encodeFrame(frame []byte, seed, number uint64, payload []byte) {
	binary.BigEndian.PutUint64(frame[numberAt:], number)
	binary.BigEndian.PutUint32(frame[lengthAt:], uint32(len(payload)))
	end := headerBytes + copy(frame[headerBytes:], payload)
	clear(frame[end:])
	binary.BigEndian.PutUint64(frame, xxh3.HashSeed(frame[numberAt:end], seed))
}

// peekFrame reads a header, which is not to be trusted until decodeFrame agrees.
func peekFrame(data []byte) (number uint64, length int, ok bool) {
	if len(data) < headerBytes {
		return 0, 0, false
	}
	size := binary.BigEndian.Uint32(data[lengthAt:])
	return binary.BigEndian.Uint64(data[numberAt:]), int(size), size <= MaxPayloadBytes
}

func decodeFrame(data []byte, seed uint64) (payload []byte, ok bool) {
	_, length, ok := peekFrame(data)
	end := headerBytes + length
	if !ok || end > len(data) || binary.BigEndian.Uint64(data) != xxh3.HashSeed(data[numberAt:end], seed) {
		return nil, false
	}
	return data[headerBytes:end], true
}
