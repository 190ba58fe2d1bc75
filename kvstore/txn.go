package kvstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/ledgestore/ledge/kvstore/internal/index"
	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

// The limits of one transaction.
const (
	MaxKeyBytes   = postgres.MaxKeyBytes // so that any store can become a shared one
	MaxValueBytes = index.MaxValueBytes
	MaxTxnBytes   = 8 << 20

	stepOverheadBytes = 16 // so that tiny steps count too
	counterBytes      = 8
)

// Txn is a set of conditions and mutations that commit as one. The conditions
// are checked first, and the mutations then apply in order. The zero Txn is empty.
type Txn struct {
	conditions []condition
	mutations  []mutation
	tracks     []track
	leases     []Lease
	size       int
	frees      bool
	grows      bool
	err        error
}

type condition struct {
	key      string
	test     test
	revision Revision
	limit    int64
}

type test uint8

const (
	hasRevision test = iota
	exists
	prefixIsEmpty
	atMost
)

type mutation struct {
	key    string
	action action
	value  []byte
	delta  int64
}

type action uint8

const (
	put action = iota
	remove
	add
)

// IfRevision requires that key was last written at revision, or, for zero,
// that it does not exist.
func (t *Txn) IfRevision(key string, revision Revision) {
	t.require(condition{key: key, test: hasRevision, revision: revision})
}

// IfExists requires that key exists.
func (t *Txn) IfExists(key string) { t.require(condition{key: key, test: exists}) }

// IfEmpty requires that no key starts with prefix.
func (t *Txn) IfEmpty(prefix string) { t.require(condition{key: prefix, test: prefixIsEmpty}) }

// IfAtMost requires that the counter at key does not exceed limit. With an Add
// it bounds a total, and conflicts only when the bound is reached.
func (t *Txn) IfAtMost(key string, limit int64) {
	t.require(condition{key: key, test: atMost, limit: limit})
}

// Put sets key to value, which must not change until Commit returns.
func (t *Txn) Put(key string, value []byte) { t.mutate(mutation{key: key, action: put, value: value}) }

// Delete removes key, if it exists.
func (t *Txn) Delete(key string) {
	t.Frees()
	t.mutate(mutation{key: key, action: remove})
}

// Frees marks the transaction as a step towards freeing space, which a nearly
// full store still takes. Any that deletes a key counts as one.
func (t *Txn) Frees() { t.frees = true }

// Grows marks the transaction as one that a nearly full store refuses, whatever it deletes.
func (t *Txn) Grows() { t.grows = true }

// Add adds delta to the counter at key, which starts from zero. Unlike a read
// and a Put, it never conflicts.
func (t *Txn) Add(key string, delta int64) { t.mutate(mutation{key: key, action: add, delta: delta}) }

// Counter decodes a value that Add wrote. No value counts as zero.
func Counter(value []byte) int64 {
	if len(value) != counterBytes {
		return 0
	}
	return int64(binary.BigEndian.Uint64(value))
}

func (t *Txn) require(c condition) {
	t.account(c.key, nil)
	t.conditions = append(t.conditions, c)
}

func (t *Txn) mutate(m mutation) {
	t.account(m.key, m.value)
	t.mutations = append(t.mutations, m)
}

func (t *Txn) account(key string, value []byte) {
	t.size += len(key) + len(value) + stepOverheadBytes
	switch {
	case key == "" || strings.HasPrefix(key, "!"): // Badger keeps "!badger!" for itself
		t.err = errors.New(`a key must not be empty or start with "!"`)
	case len(key) > MaxKeyBytes:
		t.err = fmt.Errorf("%w: a key of %d bytes, where %d is the limit", ErrTooLarge, len(key), MaxKeyBytes)
	case len(value) > MaxValueBytes:
		t.err = fmt.Errorf("%w: a value of %d bytes, where %d is the limit", ErrTooLarge, len(value), MaxValueBytes)
	case t.size > MaxTxnBytes:
		t.err = fmt.Errorf("%w: a transaction of over %d bytes", ErrTooLarge, MaxTxnBytes)
	}
}
