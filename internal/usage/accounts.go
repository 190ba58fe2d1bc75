package usage

import (
	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/kvstore/account"
)

// Account is what use is counted for. The zero Account is nobody.
type Account = account.Account

// Bucket returns b's account. Operations on no bucket have a nameless one for each user.
func Bucket(b *blobstore.Bucket, user string) Account {
	if b == nil {
		return Account{Kind: account.Bucket, Owner: user}
	}
	return b.Account()
}

// Script returns a script's account. Only root deploys scripts.
func Script(name string) Account {
	return Account{Kind: account.Script, Name: name, Owner: access.RootUser}
}

// Key returns the account of a caller's key, or nobody if it has none.
func Key(c access.Caller) Account {
	if c.AccessKey == "" {
		return Account{}
	}
	return Account{Kind: account.Key, Name: c.AccessKey, Owner: c.User}
}

// VisibleTo returns a Query's Sees for a caller: its user's accounts, as far as its key reaches.
func VisibleTo(c access.Caller) func(Account) bool {
	return func(a Account) bool {
		switch {
		case c.Root:
			return true
		case c.Anonymous() || a.Owner != c.User:
			return false
		case a.Kind == account.Bucket:
			return c.Reaches(a.Name)
		case a.Kind == account.Namespace:
			return c.RightOver(a.Name, a.Owner) != access.NoRight
		default:
			return c.Limits == nil || a == Key(c)
		}
	}
}
