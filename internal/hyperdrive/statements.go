package hyperdrive

import (
	"fmt"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	maxStatements     = 1000 // named ones, of a session
	maxStatementBytes = 4 << 20
	maxPoolBytes      = 128 << 20 // of the statements of all of a pool's sessions
	maxPipelined      = 10000     // statements and syncs that await their answers
)

// limitError is a driver's passing of a limit. Unlike an error of the network, it names no address.
type limitError struct{ error }

func overLimit(format string, args ...any) error { return limitError{fmt.Errorf(format, args...)} }

// statements follows which named statements the database has prepared for a
// session, by matching its answers to what was asked.
type statements struct {
	prepared map[string]*pgproto3.Parse
	bytes    int // of those, and of the ones asked for
	asked    []request
}

// request is a Parse ('P'), the Close of a statement or portal ('C'), or whatever
// is answered by ReadyForQuery ('Z').
type request struct {
	kind      byte
	statement *pgproto3.Parse // nil unless a named statement is meant
}

func weight(m *pgproto3.Parse) int {
	if m == nil {
		return 0
	}
	return len(m.Name) + len(m.Query) + 4*len(m.ParameterOIDs)
}

func (s *statements) ask(r request) error {
	switch s.bytes += weight(r.statement); {
	case len(s.asked) >= maxPipelined:
		return overLimit("more than %d statements are waiting for their answers", maxPipelined)
	case r.kind == 'P' && r.statement != nil && len(s.prepared) >= maxStatements, s.bytes > maxStatementBytes:
		return overLimit("a connection may prepare at most %d statements, of %d MiB together", maxStatements, maxStatementBytes>>20)
	}
	s.asked = append(s.asked, r)
	return nil
}

// reserve counts the session's statements, and one that is arriving, against the pool's limit.
func (s *session) reserve(arriving int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	more := int64(s.statements.bytes) + arriving - s.reserved
	if s.reserved += more; s.pool.reserved.Add(more) > maxPoolBytes {
		return overLimit("the connections of a config may have at most %d MiB of prepared statements together", maxPoolBytes>>20)
	}
	return nil
}

// answer takes the database's word that a request of that kind is done. After
// an error it skips all requests until the next 'Z'.
func (s *statements) answer(kind byte) {
	for len(s.asked) > 0 {
		r := s.asked[0]
		s.asked, s.bytes = s.asked[1:], s.bytes-weight(r.statement)
		if r.kind != kind {
			continue
		}
		if m := r.statement; m != nil {
			s.bytes -= weight(s.prepared[m.Name])
			if delete(s.prepared, m.Name); kind == 'P' {
				s.prepared[m.Name], s.bytes = m, s.bytes+weight(m)
			}
		}
		return
	}
}
