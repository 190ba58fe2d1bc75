package backup

import (
	"context"
	"io"
	"slices"

	"github.com/ledgestore/ledge/internal/backup/vault"
)

// recentChunks is enough, as each backup packed its blobs in the order that they are read in.
const recentChunks = 4

// unpacker reads the bytes of one blob after another.
type unpacker struct {
	ctx    context.Context
	vault  *vault.Vault
	onRead func(n int64)

	recent []loaded // the latest first
	spans  []span   // what is left of the blob
	unread []byte
}

type loaded struct {
	id   vault.ID
	data []byte
	err  error // remembered, as thousands of blobs may share a damaged chunk
}

// open makes u a reader of a blob.
func (u *unpacker) open(e entry) io.Reader {
	u.spans, u.unread = e.spans, nil
	return u
}

func (u *unpacker) Read(p []byte) (int, error) {
	if len(u.unread) == 0 {
		if len(u.spans) == 0 {
			return 0, io.EOF
		}
		s := u.spans[0]
		data, err := u.chunk(s.chunk)
		if err != nil {
			return 0, err
		}
		if s.offset+s.length > int64(len(data)) {
			return 0, vault.DamageError{File: s.chunk.File()}
		}
		u.spans, u.unread = u.spans[1:], data[s.offset:][:s.length]
	}
	n := copy(p, u.unread)
	u.unread = u.unread[n:]
	u.onRead(int64(n))
	return n, nil
}

func (u *unpacker) chunk(id vault.ID) ([]byte, error) {
	found := loaded{id: id}
	if i := slices.IndexFunc(u.recent, func(l loaded) bool { return l.id == id }); i >= 0 {
		found = u.recent[i]
		u.recent = slices.Delete(u.recent, i, i+1)
	} else {
		found.data, found.err = u.vault.Get(u.ctx, id.File())
	}
	u.recent = slices.Insert(u.recent[:min(len(u.recent), recentChunks-1)], 0, found)
	return found.data, found.err
}
