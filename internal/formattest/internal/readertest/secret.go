package readertest

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
)

type storeKey struct {
	ID       uint32
	Wrapped  bool
	Material []byte
}

// RootKey returns both halves of the root's access key.
func (s *Store) RootKey() (accessKey, secretKey string, err error) {
	accessKey = string(s.Pairs["K/root"].Value)
	var record struct{ Secret []byte }
	if err := json.Unmarshal(s.Pairs["K"+accessKey].Value, &record); err != nil {
		return "", "", err
	}
	plain, err := s.Unseal(record.Secret, "K"+accessKey)
	return accessKey, string(plain), err
}

// Unseal opens a sealed secret.
func (s *Store) Unseal(sealed []byte, additional string) (plain []byte, err error) {
	id := binary.BigEndian.Uint32(sealed)
	if s.opened[id] == nil {
		if s.opened[id], err = s.storeKey(id); err != nil {
			return nil, err
		}
	}
	return decrypt(s.opened[id], sealed[4:], additional)
}

func (s *Store) storeKey(id uint32) ([]byte, error) {
	for _, key := range s.keys {
		if key.ID != id {
			continue
		}
		if !key.Wrapped {
			return key.Material, nil
		}
		wrapper, err := pbkdf2.Key(sha256.New, s.MasterKey, []byte(s.id), 600_000, 32)
		if err != nil {
			return nil, err
		}
		return decrypt(wrapper, key.Material, "")
	}
	return nil, errors.New("no label has the store key")
}

func decrypt(key, box []byte, additional string) ([]byte, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	return gcm.Open(nil, box[:12], box[12:], []byte(additional))
}
