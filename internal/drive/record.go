package drive

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/vfs"
)

// A record is a small file that is replaced as a whole: one line of JSON, and
// one line with that line's XXH3-64 in hex.
const maxRecordBytes = 16 << 20

// WriteRecord durably replaces the record called name.
func (d *Drive) WriteRecord(name string, record any) error {
	data, err := encodeRecord(record)
	if err != nil {
		return err
	}
	return d.change(func() error { return vfs.WriteFile(d.set.fs, d.path(name), data) })
}

// ReadRecord decodes the record called name.
func (d *Drive) ReadRecord(name string, record any) error {
	data, err := read(d, func() ([]byte, error) { return vfs.ReadFile(d.set.fs, d.path(name), maxRecordBytes) })
	if err != nil {
		return err
	}
	return decodeRecord(d.path(name), data, record)
}

func encodeRecord(record any) ([]byte, error) {
	line, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(line, "\n%016x\n", xxh3.Hash(line)), nil
}

func decodeRecord(path string, data []byte, record any) error {
	line, sum, _ := bytes.Cut(data, []byte("\n"))
	if string(sum) != fmt.Sprintf("%016x\n", xxh3.Hash(line)) {
		return fmt.Errorf("%w: %s fails its checksum", ErrCorrupt, path)
	}
	if err := json.Unmarshal(line, record); err != nil {
		return fmt.Errorf("%w: %s: %w", ErrCorrupt, path, err)
	}
	return nil
}
