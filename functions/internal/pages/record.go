package pages

import (
	"bytes"
	"fmt"

	"github.com/klauspost/compress/s2"
)

// recordOverheadBytes is about what a page's key and its place in a commit cost.
const recordOverheadBytes = 64

// Page is the new content of one page. Numbers start at 0.
type Page struct {
	Number uint32
	Data   []byte
}

// record is a page as it is stored.
type record struct {
	number uint32
	value  []byte
}

func (r record) size() int { return recordOverheadBytes + len(r.value) }

// checkPages returns how many pages a database needs to hold these.
func checkPages(pages []Page) (size uint32, err error) {
	for _, p := range pages {
		if len(p.Data) != PageBytes {
			return 0, fmt.Errorf("page %d has %d bytes, not %d", p.Number, len(p.Data), PageBytes)
		}
		if p.Number >= MaxPages {
			return 0, ErrFull
		}
		size = max(size, p.Number+1)
	}
	return size, nil
}

// encodePages returns the records that take a database from extent pages to
// size. A new page that SQLite has skipped gets an empty one, so that a missing
// record always means damage.
func encodePages(pages []Page, extent, size uint32) []record {
	records := make([]record, 0, len(pages))
	written := make([]bool, max(size, extent)-extent)
	scratch := make([]byte, s2.MaxEncodedLen(PageBytes))
	for _, p := range pages {
		if p.Number >= size {
			continue
		}
		if p.Number >= extent {
			written[p.Number-extent] = true
		}
		records = append(records, record{p.Number, bytes.Clone(s2.EncodeSnappy(scratch, p.Data))})
	}
	for i, done := range written {
		if !done {
			records = append(records, record{number: extent + uint32(i)})
		}
	}
	return records
}

// firstStep returns as many of records as one commit takes, and their size.
func firstStep(records []record) (step []record, size int) {
	n := 0
	for ; n < len(records) && size < stepBytes; n++ {
		size += records[n].size()
	}
	return records[:n], size
}
