package vault

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/ledgestore/ledge/internal/backup/place"
	"github.com/ledgestore/ledge/internal/secret"
)

const (
	keyFile  = "ledge-backup.json"
	format   = 1
	keyBytes = 32
)

// Why a vault does not open.
var (
	errNone       = errors.New("holds no backups")
	errPassphrase = errors.New("the passphrase is wrong, or " + keyFile + " is damaged")
)

// keyRecord holds the vault's random keys, for the cipher and for naming chunks.
type keyRecord struct {
	Format int    `json:"format"`
	Salt   []byte `json:"salt"`
	Keys   []byte `json:"keys"` // encrypted under the passphrase
}

// Open opens the vault in p.
func Open(ctx context.Context, p place.Place, passphrase string) (*Vault, error) {
	data, err := p.Get(ctx, keyFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w: it has no %s", p, errNone, keyFile)
	}
	if err != nil {
		return nil, fmt.Errorf("read from %s: %w", p, err)
	}
	var record keyRecord
	if json.Unmarshal(data, &record) != nil {
		return nil, DamageError{File: keyFile}
	}
	if record.Format > format {
		return nil, fmt.Errorf("%s has format %d and this ledge reads up to %d; upgrade ledge", p, record.Format, format)
	}
	wrapper, err := secret.Stretch(passphrase, record.Salt)
	if err != nil {
		return nil, err
	}
	keys, err := wrapper.Open(nil, nil, record.Keys, nil)
	if err != nil || len(keys) != 2*keyBytes {
		return nil, fmt.Errorf("open %s: %w", p, errPassphrase)
	}
	return newVault(p, keys)
}

// OpenOrCreate opens the vault in p, making it if there is none.
func OpenOrCreate(ctx context.Context, p place.Place, passphrase string) (*Vault, error) {
	if v, err := Open(ctx, p, passphrase); !errors.Is(err, errNone) {
		return v, err
	}
	keys, record := make([]byte, 2*keyBytes), keyRecord{Format: format, Salt: make([]byte, keyBytes)}
	rand.Read(keys)
	rand.Read(record.Salt)
	wrapper, err := secret.Stretch(passphrase, record.Salt)
	if err != nil {
		return nil, err
	}
	record.Keys = wrapper.Seal(nil, nil, keys, nil)

	lock, err := Acquire(ctx, p, Prune) // for being alone
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if v, err := Open(ctx, p, passphrase); !errors.Is(err, errNone) { // another run was quicker
		return v, err
	}
	if err := record.create(ctx, p); err != nil {
		return nil, err
	}
	return newVault(p, keys)
}

// create refuses a place whose chunks a new key would orphan, and a prune then delete.
func (r keyRecord) create(ctx context.Context, p place.Place) error {
	chunks, err := listChunks(ctx, p)
	if err != nil {
		return err
	}
	if len(chunks) > 0 {
		return fmt.Errorf("%s holds backups but not their %s: put that back, or name another destination", p, keyFile)
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return p.Put(ctx, keyFile, append(data, '\n'))
}
