package sqlite

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/scratch"
)

// server keeps a database as a Pager must, and counts what is asked of it.
type server struct {
	t      *testing.T
	engine *Engine
	file   *scratch.File

	committed, staged map[uint32][]byte
	last              Change
	failure           error
	overrunAfter      int // polls, if positive
	held              int64

	reads, commits, stages, spills int
}

func newServer(t *testing.T) *server {
	s := &server{t: t, committed: map[uint32][]byte{}, file: scratch.New(t.TempDir(), limits.ScratchBytes).File()}
	s.engine = NewEngine(s)
	t.Cleanup(s.file.Close)
	return s
}

// open returns the database as a new runner would find it.
func (s *server) open() *DB {
	s.staged = map[uint32][]byte{}
	d := s.engine.Open(s, s, s.last.Size, s.last.Alarm)
	s.t.Cleanup(d.Close)
	return d
}

func (s *server) Read(number uint32) ([]byte, error) {
	s.reads++
	if page, ok := s.staged[number]; ok {
		return page, s.failure
	}
	return s.committed[number], s.failure
}

func (s *server) Stage(pages []Page) error {
	s.stages++
	for _, p := range pages {
		s.staged[p.Number] = p.Data
	}
	return s.failure
}

func (s *server) Commit(c Change) error {
	maps.Copy(s.committed, s.staged)
	clear(s.staged)
	for _, p := range c.Pages {
		s.committed[p.Number] = p.Data
	}
	maps.DeleteFunc(s.committed, func(number uint32, _ []byte) bool { return number >= c.Size })
	s.last, s.commits = c, s.commits+1
	return nil
}

func (s *server) ReadBlock(number uint32) ([]byte, error) { return s.file.Read(number) }

func (s *server) WriteBlock(number uint32, data []byte) error {
	s.spills++
	return s.file.Write(number, bytes.Clone(data))
}

func (s *server) Clear() error {
	s.file.Clear()
	return nil
}

func (s *server) Account(bytes int64) { s.held += bytes }

func (s *server) Overrun() bool {
	if s.overrunAfter > 1 {
		s.overrunAfter--
	}
	return s.overrunAfter == 1
}

// run returns a query's rows, or its error, as text.
func run(d *DB, sql string, args ...any) string {
	rows, err := d.Query(sql, args...)
	if err != nil {
		return "error: " + err.Error()
	}
	return drain(rows)
}

func drain(rows *Rows) string {
	var lines []string
	for {
		row, err := rows.Next()
		if err != nil {
			lines = append(lines, "error: "+err.Error())
		}
		if row == nil {
			return strings.Join(lines, " ")
		}
		lines = append(lines, fmt.Sprint(row))
	}
}

func expect(t *testing.T, d *DB, sql, want string, args ...any) {
	t.Helper()
	got := run(d, sql, args...)
	if part, fails := strings.CutPrefix(want, "error: "); got != want && (!fails || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
		t.Errorf("%.80s: got %.200q, want %q", sql, got, want)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if err != nil {
			t.Fatalf("step %d: %v", i+1, err)
		}
	}
}
