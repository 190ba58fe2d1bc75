package hyperdrive

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"
)

const headBytes = 5

// message is one of PostgreSQL's. Only those that name a statement are read
// whole; the rest stream, whatever their size.
type message struct {
	kind byte
	size int64  // of the body
	body []byte // if it has been read
}

// readHead consumes nothing unless it succeeds, so it can be tried again.
func readHead(r *bufio.Reader) (message, error) {
	head, err := r.Peek(headBytes)
	if err != nil {
		return message{}, err
	}
	m := message{kind: head[0], size: int64(binary.BigEndian.Uint32(head[1:])) - 4}
	if m.size < 0 {
		return m, errors.New("a message has an impossible length")
	}
	_, err = r.Discard(headBytes)
	return m, err
}

func (m *message) relay(w *bufio.Writer, r io.Reader) error {
	head := binary.BigEndian.AppendUint32(append(w.AvailableBuffer(), m.kind), uint32(m.size+4))
	if _, err := w.Write(append(head, m.body...)); err != nil {
		return err
	}
	_, err := io.CopyN(w, r, m.size-int64(len(m.body)))
	return err
}

// request says which answer a driver's message will have, if it is one that a session follows.
// reserve must agree to what it reads whole.
func (m *message) request(r *bufio.Reader, reserve func(bytes int64) error) (request, error) {
	switch m.kind {
	case 'Q', 'S', 'F':
		return request{kind: 'Z'}, nil
	case 'P':
		if name, err := r.Peek(1); err != nil || name[0] == 0 {
			return request{kind: 'P'}, err
		}
		parse := new(pgproto3.Parse)
		return request{'P', parse}, m.read(r, parse, reserve)
	case 'C':
		var target pgproto3.Close
		if err := m.read(r, &target, reserve); err != nil || target.ObjectType != 'S' {
			return request{kind: 'C'}, err
		}
		return request{'C', &pgproto3.Parse{Name: target.Name}}, nil
	}
	return request{}, nil
}

func (m *message) read(r io.Reader, into pgproto3.Message, reserve func(bytes int64) error) error {
	if m.size > maxStatementBytes {
		return overLimit("a named statement is larger than %d MiB", maxStatementBytes>>20)
	}
	if err := reserve(m.size); err != nil {
		return err
	}
	var body bytes.Buffer // which grows only as the bytes arrive
	if _, err := io.CopyN(&body, r, m.size); err != nil {
		return err
	}
	m.body = body.Bytes()
	return into.Decode(m.body)
}

// beginsNothing reports whether a driver's message needs no Sync: it is a Flush,
// or part of a COPY that an earlier one began.
func beginsNothing(kind byte) bool { return kind == 'H' || kind == 'd' || kind == 'c' || kind == 'f' }
