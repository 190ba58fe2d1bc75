package d1

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	recordPrefix = keyspace.Database + "d" // + id
	namePrefix   = keyspace.Database + "n" // + name, for the id
	objectPrefix = keyspace.Database + "o" // + namespace in hex, for the id
	countKey     = keyspace.Database + "c"
	filePrefix   = keyspace.Database + "f" // + namespace in hex + "-" + secret

	cachedRecords = 4096
)

// Database is the record of one. No name is another database's id.
type Database struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Owner     string    `json:"owner"`
	Created   time.Time `json:"created"`
	Namespace uint64    `json:"namespace,string"` // of its object; unlike ID, never used again
}

func decode[T any](e kvstore.Entry) (record T, _ error) {
	if err := json.Unmarshal(e.Value, &record); err != nil {
		return record, fmt.Errorf("decode a record of D1: %w", err)
	}
	return record, nil
}

func (s *Store) byID(ctx context.Context, id string) (Database, error) {
	db, err := s.records.Get(ctx, recordPrefix+id)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = fmt.Errorf("%w: %.80q", ErrNoDatabase, id)
	}
	return db, err
}

// find returns the database that has name as its id or as its name.
func (s *Store) find(ctx context.Context, name string) (Database, error) {
	if len(name) > limits.DatabaseNameBytes {
		return Database{}, fmt.Errorf("%w: %.80q", ErrNoDatabase, name)
	}
	db, missing := s.byID(ctx, name)
	if !errors.Is(missing, ErrNoDatabase) {
		return db, missing
	}
	entry, err := s.cfg.Meta.Get(ctx, namePrefix+name)
	if errors.Is(err, kvstore.ErrNotFound) {
		return Database{}, missing
	} else if err != nil {
		return Database{}, err
	}
	return s.byID(ctx, string(entry.Value))
}

// ByNamespace returns the database whose object has this namespace.
func (s *Store) ByNamespace(ctx context.Context, namespace uint64) (Database, error) {
	id, err := s.objects.Get(ctx, objectKey(namespace))
	if errors.Is(err, kvstore.ErrNotFound) {
		return Database{}, ErrNoDatabase
	} else if err != nil {
		return Database{}, err
	}
	return s.byID(ctx, id)
}

func objectKey(namespace uint64) string { return fmt.Sprintf("%s%016x", objectPrefix, namespace) }

func (s *Store) create(ctx context.Context, id, name, owner string) (Database, error) {
	db := Database{ID: cmp.Or(id, uuid.NewString()), Name: name, Owner: owner, Created: s.cfg.Now().UTC(), Namespace: rand.Uint64()}
	value, err := json.Marshal(db)
	if err = cmp.Or(CheckName(db.ID), CheckName(db.Name), err); err != nil {
		return Database{}, err
	}
	var txn kvstore.Txn
	for _, key := range []string{recordPrefix + db.ID, recordPrefix + db.Name, namePrefix + db.ID, namePrefix + db.Name} {
		txn.IfRevision(key, 0)
	}
	txn.IfAtMost(countKey, limits.Databases-1)
	txn.Add(countKey, 1)
	txn.Put(recordPrefix+db.ID, value)
	txn.Put(namePrefix+db.Name, []byte(db.ID))
	txn.Put(objectKey(db.Namespace), []byte(db.ID))
	if err := s.cfg.Meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) {
		return db, err
	}
	if count, err := s.cfg.Meta.Get(ctx, countKey); err == nil && kvstore.Counter(count.Value) >= limits.Databases {
		return Database{}, fmt.Errorf("%w: the limit is %d", ErrTooMany, limits.Databases)
	}
	return Database{}, fmt.Errorf("%w: %q is taken", ErrExists, db.Name)
}

func (s *Store) remove(ctx context.Context, db Database) error {
	gone := fmt.Errorf("%w: %q", ErrNoDatabase, db.Name)
	entry, err := s.cfg.Meta.Get(ctx, recordPrefix+db.ID)
	if errors.Is(err, kvstore.ErrNotFound) {
		return gone
	} else if err != nil {
		return err
	}
	if now, err := decode[Database](entry); err != nil || now.Namespace != db.Namespace {
		return cmp.Or(err, gone)
	}
	var txn kvstore.Txn
	txn.IfRevision(entry.Key, entry.Revision)
	txn.Delete(entry.Key)
	txn.Delete(namePrefix + db.Name)
	txn.Delete(objectKey(db.Namespace))
	txn.Add(countKey, -1)
	pages.Drop(&txn, db.Namespace)
	if err := s.cfg.Meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) {
		return err
	}
	return gone
}

// CheckName accepts what can be a database's name or id. wrangler puts either in
// a path without escaping it.
func CheckName(name string) error {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if len(name) > limits.DatabaseNameBytes || strings.Trim(name, ".") == "" || strings.Trim(name, alphabet) != "" {
		return fmt.Errorf("%w: %.80q must be 1 to %d letters, digits, hyphens, underscores and dots", ErrName, name, limits.DatabaseNameBytes)
	}
	return nil
}
