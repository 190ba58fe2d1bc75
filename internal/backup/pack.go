package backup

import (
	"io"

	"github.com/ledgestore/ledge/internal/backup/vault"
)

const (
	// packBytes bounds a chunk of blobs' bytes. A blob of over half of it has
	// chunks to itself, which a prune can free with it.
	packBytes = 8 << 20

	maxWaitingEntries = 64 << 10
)

// packer stores blobs' bytes and writes their table. Small blobs share a chunk,
// whose id is known only once it is full. The table is sorted, so until then
// all later entries wait with theirs.
type packer struct {
	out   *vault.Writer
	table tableWriter

	shared  []byte
	waiting []entry
	unnamed []*span // those that lie in shared
}

// keep adds a blob whose bytes are stored already.
func (p *packer) keep(e entry) error {
	if p.waiting = append(p.waiting, e); len(p.unnamed) == 0 || len(p.waiting) >= maxWaitingEntries {
		return p.flush()
	}
	return nil
}

// add adds a blob, and reads its bytes from body.
func (p *packer) add(e entry, body io.Reader) error {
	if e.Size > packBytes/2 {
		return p.addLarge(e, body)
	}
	if int64(len(p.shared))+e.Size > packBytes {
		if err := p.flush(); err != nil {
			return err
		}
	}
	if p.shared == nil {
		p.shared = make([]byte, 0, packBytes)
	}
	offset := int64(len(p.shared))
	p.shared = p.shared[:offset+e.Size]
	if _, err := io.ReadFull(body, p.shared[offset:]); err != nil {
		return err
	}
	e.spans = []span{{offset: offset, length: e.Size}}
	p.unnamed = append(p.unnamed, &e.spans[0])
	return p.keep(e)
}

func (p *packer) addLarge(e entry, body io.Reader) error {
	for left := e.Size; left > 0; left -= packBytes {
		chunk := make([]byte, min(left, packBytes))
		if _, err := io.ReadFull(body, chunk); err != nil {
			return err
		}
		id, err := p.out.Add(chunk)
		if err != nil {
			return err
		}
		e.spans = append(e.spans, span{chunk: id, length: int64(len(chunk))})
	}
	return p.keep(e)
}

// flush stores the shared chunk, and passes the waiting entries to the table.
func (p *packer) flush() error {
	if len(p.unnamed) > 0 {
		id, err := p.out.Add(p.shared)
		if err != nil {
			return err
		}
		for _, s := range p.unnamed {
			s.chunk = id
		}
		p.shared, p.unnamed = nil, nil
	}
	for _, e := range p.waiting {
		if err := p.table.add(e.encode()); err != nil {
			return err
		}
	}
	p.waiting = p.waiting[:0]
	return nil
}
