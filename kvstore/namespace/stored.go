package namespace

import (
	"context"

	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/account"
)

// Stored is what a namespace holds. It changes in the same commit as a pair
// does, so it is exact after any crash. An expired pair counts until it is swept.
type Stored struct {
	Bytes int64 // of keys, values and metadata
	Keys  int64
}

func storedBytesKey(number uint64) string { return numbered(totalsPrefix, number, "b") }
func storedKeysKey(number uint64) string  { return numbered(totalsPrefix, number, "k") }

// Stored returns what ns holds now.
func (s *Store) Stored(ctx context.Context, ns *Namespace) (stored Stored, err error) {
	err = s.meta.Each(ctx, numbered(totalsPrefix, ns.Number, ""), func(entry kvstore.Entry) error {
		switch entry.Key {
		case storedBytesKey(ns.Number):
			stored.Bytes = kvstore.Counter(entry.Value)
		case storedKeysKey(ns.Number):
			stored.Keys = kvstore.Counter(entry.Value)
		}
		return nil
	})
	return stored, err
}

func (t *Stored) add(other Stored, sign int64) {
	t.Bytes += sign * other.Bytes
	t.Keys += sign * other.Keys
}

// account adds a change in what ns holds to txn.
func (s *Store) account(txn *kvstore.Txn, ns *Namespace, change Stored) {
	if change.Bytes != 0 {
		txn.Add(storedBytesKey(ns.Number), change.Bytes)
		ns.Account().Track(txn, storedBytesKey(ns.Number), s.now())
	}
	if change.Keys != 0 {
		txn.Add(storedKeysKey(ns.Number), change.Keys)
	}
}

// closeAccount ends ns's totals: what it leaves to be freed is not its owner's.
func (s *Store) closeAccount(txn *kvstore.Txn, ns *Namespace) {
	txn.Delete(storedBytesKey(ns.Number))
	txn.Delete(storedKeysKey(ns.Number))
	ns.Account().Track(txn, storedBytesKey(ns.Number), s.now())
}

// Account returns what ns's use is counted for.
func (ns *Namespace) Account() account.Account {
	return account.Account{Kind: account.Namespace, ID: ns.Number, Name: ns.ID, Owner: ns.Owner}
}
