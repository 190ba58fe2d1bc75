// Package vault keeps compressed, encrypted and authenticated files in a place.
// Most are chunks, which are named by their content and so are stored once.
package vault

import (
	"context"
	"crypto/cipher"
	"errors"
	"fmt"
	"io/fs"

	"github.com/klauspost/compress/zstd"

	"github.com/ledgestore/ledge/internal/backup/place"
	"github.com/ledgestore/ledge/internal/secret"
)

const maxPlainBytes = 64 << 20

// ErrDamaged means that a file is missing, or is not what was written.
var ErrDamaged = errors.New("damaged")

// DamageError is an ErrDamaged that names the file.
type DamageError struct {
	File    string
	Missing bool
}

func (e DamageError) Error() string {
	if e.Missing {
		return "the backup's file " + e.File + " is missing"
	}
	return "the backup's file " + e.File + " is damaged"
}

func (DamageError) Unwrap() error { return ErrDamaged }

// Vault is safe for concurrent use.
type Vault struct {
	Place place.Place

	cipher  cipher.AEAD
	nameKey []byte
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newVault(p place.Place, keys []byte) (v *Vault, err error) {
	v = &Vault{Place: p, nameKey: keys[keyBytes:]}
	if v.cipher, err = secret.NewCipher(keys[:keyBytes]); err != nil {
		return nil, err
	}
	v.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(maxUploads),
		zstd.WithEncoderCRC(false)) // the cipher's tag covers it
	if err != nil {
		return nil, err
	}
	v.decoder, err = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxPlainBytes))
	return v, err
}

// Put stores a file, and returns the room that it takes.
func (v *Vault) Put(ctx context.Context, name string, plain []byte) (int, error) {
	if len(plain) > maxPlainBytes {
		return 0, fmt.Errorf("%s would have %d bytes, where %d is the limit", name, len(plain), maxPlainBytes)
	}
	packed := v.encoder.EncodeAll(plain, make([]byte, 0, v.encoder.MaxEncodedSize(len(plain))+v.cipher.Overhead()))
	sealed := v.cipher.Seal(packed[:0], nil, packed, []byte(name))
	if err := v.Place.Put(ctx, name, sealed); err != nil {
		return 0, fmt.Errorf("write to %s: %w", v.Place, err)
	}
	return len(sealed), nil
}

// Get returns what Put stored under name, or an error.
func (v *Vault) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := v.Place.Get(ctx, name)
	if missing := errors.Is(err, fs.ErrNotExist); missing || errors.Is(err, place.ErrTooLarge) {
		return nil, DamageError{File: name, Missing: missing}
	}
	if err != nil {
		return nil, fmt.Errorf("read from %s: %w", v.Place, err)
	}
	if data, err = v.cipher.Open(data[:0], nil, data, []byte(name)); err == nil {
		data, err = v.decoder.DecodeAll(data, nil)
	}
	if err != nil {
		return nil, DamageError{File: name}
	}
	return data, nil
}
