package sqlite

import "github.com/ncruces/go-sqlite3"

// EnforceForeignKeys is PRAGMA foreign_keys, but also works inside a transaction,
// where SQLite ignores that. It is not kept for the next connection.
func (d *DB) EnforceForeignKeys(on bool) error {
	return d.use(func(c *connection) error {
		_, err := c.Config(sqlite3.DBCONFIG_ENABLE_FKEY, on)
		return err
	})
}
