package namespace

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const idBytes = 16 // of an id that the store chooses

// Namespace is one map of keys to values. Its ID and its Title are each unique.
type Namespace struct {
	ID      string    `json:"id"`     // what clients call it
	Number  uint64    `json:"number"` // what records call it; unlike ID, never used again
	Title   string    `json:"title"`
	Owner   string    `json:"owner"`
	Created time.Time `json:"created"`

	revision kvstore.Revision
}

func decodeNamespace(entry kvstore.Entry) (*Namespace, error) {
	ns := &Namespace{revision: entry.Revision}
	if err := json.Unmarshal(entry.Value, ns); err != nil {
		return nil, fmt.Errorf("%w: the record %q: %w", kvstore.ErrCorrupt, entry.Key, err)
	}
	return ns, nil
}

func decodeID(entry kvstore.Entry) (string, error) { return string(entry.Value), nil }

// Create makes a namespace. With an empty id it chooses one of 32 hex digits.
func (s *Store) Create(ctx context.Context, id, title, owner string) (*Namespace, error) {
	if id == "" {
		id = hex.EncodeToString(random(idBytes))
	}
	if err := errors.Join(CheckID(id), checkName(ErrTitle, title, MaxTitleBytes)); err != nil {
		return nil, err
	}
	ns := &Namespace{ID: id, Title: title, Owner: owner, Created: s.now().UTC().Truncate(time.Millisecond)}
	err := s.update(ctx, func(txn *kvstore.Txn) error {
		taken, idErr := s.observe(ctx, txn, namespacePrefix+id)
		count, countErr := s.observe(ctx, txn, countKey)
		last, lastErr := s.observe(ctx, txn, lastNumberKey)
		switch err := errors.Join(idErr, countErr, lastErr); {
		case err != nil:
			return err
		case taken.Revision != 0:
			return fmt.Errorf("%w: the id %q is taken", ErrExists, id)
		case kvstore.Counter(count.Value) >= MaxNamespaces:
			return fmt.Errorf("%w: %d is the limit", ErrTooMany, MaxNamespaces)
		}
		ns.Number = uint64(kvstore.Counter(last.Value)) + 1
		txn.Add(lastNumberKey, 1)
		txn.Add(countKey, 1)
		return s.save(ctx, txn, ns)
	})
	if err != nil {
		return nil, err
	}
	return ns, nil
}

// Rename gives ns another title.
func (s *Store) Rename(ctx context.Context, ns *Namespace, title string) (*Namespace, error) {
	if err := checkName(ErrTitle, title, MaxTitleBytes); err != nil {
		return nil, err
	}
	renamed := *ns
	renamed.Title = title
	err := s.update(ctx, func(txn *kvstore.Txn) error {
		current, err := s.hold(ctx, txn, ns)
		if err != nil {
			return err
		}
		txn.Delete(titlePrefix + current.Title)
		return s.save(ctx, txn, &renamed)
	})
	if err != nil {
		return nil, err
	}
	return &renamed, nil
}

// save adds ns's record, and its claim on its title, to txn.
func (s *Store) save(ctx context.Context, txn *kvstore.Txn, ns *Namespace) error {
	holder, err := s.observe(ctx, txn, titlePrefix+ns.Title)
	if err != nil {
		return err
	}
	if holder.Revision != 0 && string(holder.Value) != ns.ID {
		return fmt.Errorf("%w: the title %q is taken", ErrExists, ns.Title)
	}
	encoded, err := json.Marshal(ns)
	txn.Put(titlePrefix+ns.Title, []byte(ns.ID))
	txn.Put(namespacePrefix+ns.ID, encoded)
	return err
}

// Remove deletes ns at once, and frees what it holds in the background.
func (s *Store) Remove(ctx context.Context, ns *Namespace) error {
	return s.update(ctx, func(txn *kvstore.Txn) error {
		current, err := s.hold(ctx, txn, ns)
		if err != nil {
			return err
		}
		txn.Delete(namespacePrefix + ns.ID)
		txn.Delete(titlePrefix + current.Title)
		txn.Add(countKey, -1)
		s.closeAccount(txn, current)
		txn.Put(numbered(deletedPrefix, ns.Number, ""), nil)
		return nil
	})
}

// Namespace returns the namespace with an id.
func (s *Store) Namespace(ctx context.Context, id string) (*Namespace, error) {
	ns, err := s.namespaces.Get(ctx, namespacePrefix+id)
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, ErrNoNamespace
	}
	return ns, err
}

// Titled returns the namespace with a title.
func (s *Store) Titled(ctx context.Context, title string) (*Namespace, error) {
	id, err := s.titles.Get(ctx, titlePrefix+title)
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, ErrNoNamespace
	}
	if err != nil {
		return nil, err
	}
	return s.Namespace(ctx, id)
}

// Namespaces returns them all, in order of title.
func (s *Store) Namespaces(ctx context.Context) ([]*Namespace, error) {
	return allNamespaces(ctx, s.meta)
}

func allNamespaces(ctx context.Context, meta *kvstore.Store) (all []*Namespace, err error) {
	err = meta.Each(ctx, namespacePrefix, func(entry kvstore.Entry) error {
		ns, err := decodeNamespace(entry)
		all = append(all, ns)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b *Namespace) int { return strings.Compare(a.Title, b.Title) })
	return all, nil
}

// refresh returns ns as it is now. Another that has taken its id is not it.
func (s *Store) refresh(ctx context.Context, ns *Namespace) (*Namespace, error) {
	current, err := s.Namespace(ctx, ns.ID)
	if err == nil && current.Number != ns.Number {
		return nil, ErrNoNamespace
	}
	return current, err
}

// hold is refresh, and makes txn depend on the answer.
func (s *Store) hold(ctx context.Context, txn *kvstore.Txn, ns *Namespace) (*Namespace, error) {
	current, err := s.refresh(ctx, ns)
	if err == nil {
		txn.IfRevision(namespacePrefix+ns.ID, current.revision)
	}
	return current, err
}
