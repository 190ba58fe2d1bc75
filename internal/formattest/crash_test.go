package formattest

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
)

// The moments at which the sample "upkeep" is cut short.
const (
	inDeploy     = "during a deploy"
	beforeCommit = "before a large transaction commits"
	afterCommit  = "after it commits"
)

const largeRows = 90 // of a page each, so more than one commit holds

// rowText defeats Snappy, which sees one page at a time, but not the archive's gzip.
func rowText(word string) string {
	noise := make([]byte, 1800)
	rand.NewChaCha8([32]byte{}).Read(noise)
	return fmt.Sprintf("%s%x", word, noise)
}

func (s *stack) writeLargeTransaction() {
	s.query("chores", "CREATE TABLE large (text)")
	s.query("chores", fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO large SELECT '%s' FROM n", largeRows, rowText("old")))
	s.query("chores", "UPDATE large SET text = '"+rowText("new")+"'")
}

// crashes returns a store of one log as it stood at each moment.
func crashes(t *testing.T, whole fstest.MapFS) map[string]fstest.MapFS {
	const logName, headerBytes = "journal/0000000000000001.log", 20
	found, log := map[string]fstest.MapFS{}, whole["drives/1/"+logName].Data
	for end := 0; end < len(log) && len(found) < 3; {
		end += (headerBytes + int(binary.BigEndian.Uint32(log[end+16:])) + 4095) / 4096 * 4096
		files := maps.Clone(whole)
		for name, file := range files {
			if strings.HasSuffix(name, logName) {
				files[name] = &fstest.MapFile{Data: file.Data[:min(end, len(file.Data))]}
			}
		}
		if moment := momentOf(recoverStore(t, files)); moment != "" {
			found[moment] = files
		}
	}
	same(t, "the moments in the log", len(found), 3)
	return found
}

func momentOf(s *readertest.Store) string {
	switch {
	case len(s.Keys("GS")) > 0:
		return inDeploy
	case len(s.Keys("Ps")) < largeRows:
		return ""
	case string(s.Pairs[s.Keys("Pc")[0]].Value) == "\x00":
		return beforeCommit
	}
	return afterCommit
}

func wantTransaction(t *testing.T, files fstest.MapFS, word string) {
	database, err := recoverStore(t, files).D1("chores")
	check(t, err)
	same(t, "the rows that the page finds", strings.Count(string(database.File), rowText(word)), largeRows)

	s := openStack(t, extract(t, files))
	count := "SELECT count(*) FROM large WHERE text = '" + rowText(word) + "'"
	same(t, "the rows", s.query("chores", count), fmt.Sprint(largeRows))
	s.query("chores", "INSERT INTO large VALUES ('which does the chore first')")
	same(t, "the rows once the chore is done", s.query("chores", count), fmt.Sprint(largeRows))
	same(t, "what is left of the overlay", s.count("Ps")+s.count("Pc"), 0)
}

func wantDeployAbandoned(t *testing.T, files fstest.MapFS) {
	recovered := recoverStore(t, files)
	staged := decoded[map[string]any](t, recovered.Pairs[recovered.Keys("GS")[0]].Value)
	code := fmt.Sprint(staged["code"])
	same(t, "the record of staged code", staged, map[string]any{"code": code, "chunks": 1.0, "began": "2026-03-04T05:06:07Z"})

	s := openStack(t, extract(t, files))
	same(t, "the scripts and the chunks", []int{s.count("F"), s.count("G" + code)}, []int{0, 1})
	s.ahead.Store(int64(2 * time.Hour))
	_, err := s.scripts.Deploy(t.Context(), "next", bundle(t, "export default { fetch() {} }"), functions.DeployOptions{})
	check(t, err)
	same(t, "what the next deploy leaves of the code", s.count("GS")+s.count("G"+code), 0)
}
