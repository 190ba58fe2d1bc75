package readertest

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// OpenCluster reads the labels of the nodes' drives, and the output of pg_dump --inserts.
func OpenCluster(drives []fs.FS, dump string) (*Store, error) {
	s, err := readLabels(drives)
	if err != nil {
		return nil, err
	}
	if store := rows(dump, "ledge_store"); len(store) != 1 || store[0].number(0) != 1 {
		return nil, fmt.Errorf("unknown format %v", store)
	}
	for _, r := range rows(dump, "ledge_pairs") {
		key, pair := string(r.bytes(0)), Pair{Value: r.bytes(1), Revision: r.number(2)}
		if pair.checksum(key) != r.number(3) {
			return nil, fmt.Errorf("the pair %q fails its checksum", key)
		}
		s.Pairs[key] = pair
	}
	promised, err := followFeed(rows(dump, "ledge_changes"))
	if err != nil {
		return nil, err
	}
	if s.digest() != promised {
		return nil, errors.New("the pairs do not have the feed's digest")
	}
	var store struct{ Keys []storeKey }
	err = json.Unmarshal(s.Pairs["Ys"].Value, &store)
	s.keys = store.Keys
	return s, err
}

// followFeed checks each change against the one before, and returns the last digest.
func followFeed(changes []row) (digest, error) {
	const revision, mark, fed, pairs, bytes, checksum, entry = 0, 1, 2, 3, 4, 5, 6
	byRevision, last := map[uint64]row{}, uint64(0)
	for _, r := range changes {
		byRevision[r.number(revision)], last = r, max(last, r.number(revision))
	}
	for n, r := range byRevision {
		before, text := byRevision[n-1], r.bytes(entry)
		if before == nil || len(text) == 0 {
			continue
		}
		in := &fields{rest: text}
		sum := in.uint()
		for len(in.rest) > 0 {
			in.bytes()
		}
		if in.end() != nil || sum != r.number(checksum) || r.number(mark) != xxh3.HashSeed(text, before.number(mark)) ||
			r.number(fed) != before.number(fed)+uint64(len(text))+256 {
			return digest{}, fmt.Errorf("change %d does not follow from the one before", n)
		}
	}
	head := byRevision[last]
	if head == nil {
		return digest{}, errors.New("the feed is empty")
	}
	return digest{head.number(pairs), head.number(bytes), head.number(checksum)}, nil
}

// row is SQL literals. One that is misread fails a checksum.
type row []string

func rows(dump, table string) (found []row) {
	for _, insert := range regexp.MustCompile(`INSERT INTO public\.`+table+` VALUES \((.*)\);`).FindAllStringSubmatch(dump, -1) {
		found = append(found, strings.Split(insert[1], ", "))
	}
	return found
}

func (r row) number(column int) uint64 {
	n, _ := strconv.ParseInt(r[column], 10, 64)
	return uint64(n)
}

func (r row) bytes(column int) []byte {
	data, _ := hex.DecodeString(strings.Trim(r[column], `'\x`))
	return data
}
