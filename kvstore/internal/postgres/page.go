package postgres

import (
	"bytes"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Pages start short, since most cursors want a row or two, and grow as they are read through.
const (
	firstPageRows = 16
	pageGrowth    = 8
	maxPageRows   = 1024
	maxPageBytes  = 4 << 20 // a page takes no further row once this full
)

// page is all the rows of a range, from one key to its last row.
type page struct {
	from  []byte
	rows  []row
	limit int
	last  bool // the range has no more
}

// ask adds to flight the statement that fills p with rows before end.
func (p *page) ask(flight *pgx.Batch, from, end []byte, limit int) {
	from = append([]byte{}, from...) // never nil, which would be NULL
	flight.Queue(`
		SELECT key, value, revision, checksum FROM (
			SELECT *, sum(octet_length(value)) OVER (ORDER BY key ROWS UNBOUNDED PRECEDING) AS filled
			FROM ledge_pairs WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3
		) AS page WHERE filled - octet_length(value) < $4 ORDER BY key`, from, end, limit, maxPageBytes,
	).Query(func(rows pgx.Rows) (err error) {
		size := 0
		*p = page{from: from, limit: limit}
		p.rows, err = pgx.CollectRows(rows, func(from pgx.CollectableRow) (r row, err error) {
			err = from.Scan(&r.Key, &r.Value, &r.Revision, &r.checksum)
			size += len(r.Value)
			return r, err
		})
		p.last = len(p.rows) < limit && size < maxPageBytes
		return err
	})
}

// find returns the place of the first row at or after key, if the page can tell.
func (p *page) find(key []byte) (i int, ok bool) {
	i, _ = slices.BinarySearchFunc(p.rows, key, func(r row, key []byte) int { return bytes.Compare(r.Key, key) })
	return i, bytes.Compare(p.from, key) <= 0 && (i < len(p.rows) || p.last)
}
