// Package secret encrypts secrets at rest under the store key, which lives on
// every drive, or in a cluster's metadata, and is itself encrypted if the
// operator sets a master key.
package secret

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
)

const (
	keyBytes = 32
	idBytes  = 4
)

// Box seals and unseals with AES-256-GCM. Sealed text starts with the id of
// its key, so keys can be added without rewriting anything.
type Box struct {
	keys    map[uint32]cipher.AEAD
	plain   []drive.Key
	current uint32
	bare    error
}

// Keeper is where the store keys are kept.
type Keeper interface {
	Store() string // the store's id
	Keys() []drive.Key
	SaveKeys([]drive.Key) error
}

// Open loads the store keys, making the first if there is none. Given a
// masterKey, it wraps any key that is still bare.
func Open(keeper Keeper, masterKey string) (*Box, error) {
	keys := keeper.Keys()
	if len(keys) == 0 {
		return Adopt(keeper, masterKey, []drive.Key{newKey()})
	}
	return open(keeper, masterKey, keys, false)
}

// Adopt gives a store that has no keys those that another's Export returned.
func Adopt(keeper Keeper, masterKey string, keys []drive.Key) (*Box, error) {
	return open(keeper, masterKey, slices.Clone(keys), true)
}

// open saves keys if they are the store's first, or if it has wrapped any.
func open(keeper Keeper, masterKey string, keys []drive.Key, first bool) (*Box, error) {
	master, err := masterCipher(masterKey, keeper.Store())
	if err != nil {
		return nil, err
	}
	changed := first
	box := &Box{keys: map[uint32]cipher.AEAD{}}
	for i, key := range keys {
		material, err := unwrap(key, master)
		if err != nil {
			return nil, err
		}
		if box.keys[key.ID], err = NewCipher(material); err != nil {
			return nil, err
		}
		box.current, box.plain = key.ID, append(box.plain, drive.Key{ID: key.ID, Material: material})
		if master != nil && !key.Wrapped {
			keys[i].Wrapped, keys[i].Material = true, master.Seal(nil, nil, material, nil)
			changed = true
		}
	}
	if changed {
		box.bare = keeper.SaveKeys(keys)
	}
	// A store that takes no writes must still be read.
	if err := box.bare; err != nil && (first || !errors.Is(err, drive.ErrReadOnly) && !errors.Is(err, drive.ErrNoSpace)) {
		return nil, fmt.Errorf("save the store key: %w", err)
	}
	return box, nil
}

// Unprotected returns why a new master key could not be applied, or nil.
func (b *Box) Unprotected() error { return b.bare }

// Export returns the store keys bare, oldest first. They must be stored only encrypted.
func (b *Box) Export() []drive.Key { return slices.Clone(b.plain) }

// Seal encrypts plain. The context says what the secret is for, and Unseal
// needs the same one, so a sealed value cannot be moved to another record.
func (b *Box) Seal(plain []byte, context string) []byte {
	return b.keys[b.current].Seal(binary.BigEndian.AppendUint32(nil, b.current), nil, plain, []byte(context))
}

// Unseal decrypts what Seal returned.
func (b *Box) Unseal(sealed []byte, context string) ([]byte, error) {
	if len(sealed) >= idBytes {
		if key, ok := b.keys[binary.BigEndian.Uint32(sealed)]; ok {
			if plain, err := key.Open(nil, nil, sealed[idBytes:], []byte(context)); err == nil {
				return plain, nil
			}
		}
	}
	return nil, fmt.Errorf("%w: a secret does not decrypt under the store key", drive.ErrCorrupt)
}

func newKey() drive.Key {
	random := make([]byte, idBytes+keyBytes)
	rand.Read(random)
	return drive.Key{ID: binary.BigEndian.Uint32(random), Material: random[idBytes:]}
}

func unwrap(key drive.Key, master cipher.AEAD) ([]byte, error) {
	if !key.Wrapped {
		return key.Material, nil
	}
	if master == nil {
		return nil, errors.New("the store is locked with a master key: set LEDGE_MASTER_KEY")
	}
	material, err := master.Open(nil, nil, key.Material, nil)
	if err != nil {
		return nil, errors.New("LEDGE_MASTER_KEY is not the key that this store is locked with")
	}
	return material, nil
}

// masterCipher returns the cipher of a master key, or nil if there is none.
func masterCipher(masterKey, store string) (cipher.AEAD, error) {
	if masterKey == "" {
		return nil, nil
	}
	return Stretch(masterKey, []byte(store))
}
