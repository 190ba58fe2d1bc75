package hyperdrive

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// maxLoan bounds a transaction, so that no script keeps a connection from the others.
const maxLoan = 60 * time.Second

// session is one driver's connection. One goroutine relays what the driver
// sends, and another, for the length of each loan, what the database answers.
type session struct {
	pool     *pool
	client   net.Conn
	in       *bufio.Reader
	out      *bufio.Writer // belongs to the loan's goroutine, while there is one
	key      cancelKey
	settings map[string]string
	answers  sync.WaitGroup

	mu         sync.Mutex
	loan       *backend
	deadline   time.Time // of its transaction
	statements statements
	reserved   int64 // for them, of the pool's limit
	unsynced   bool  // messages have been sent that no Sync or Query has followed
	sending    bool  // a message is on its way, or in the loan's buffer
	idle       bool  // the database's last word was that no transaction is open
	cancelled  bool  // a cancel may yet strike, so the loan must serve nobody else
	refusal    error // the limit that ended the session during a loan
}

func newSession(p *pool, client net.Conn) *session {
	return &session{
		pool: p, client: client, in: bufio.NewReader(client), out: bufio.NewWriter(client),
		settings: map[string]string{}, statements: statements{prepared: map[string]*pgproto3.Parse{}},
	}
}

func (s *session) serve() {
	ctx := s.pool.ctx
	defer context.AfterFunc(ctx, func() { _ = s.client.Close() })()
	err := s.greet(ctx)
	for err == nil {
		err = s.relayRequest(ctx)
	}
	if errors.Is(err, io.EOF) {
		_ = s.client.Close() // nobody is left to read the answers
	}
	s.abandon(err)
	s.pool.reserved.Add(-s.reserved)
	s.hangUp(err)
	s.pool.forget(s)
}

// relayRequest passes on one message of the driver's.
func (s *session) relayRequest(ctx context.Context) error {
	m, err := readHead(s.in)
	if err != nil {
		return err
	}
	if m.kind == 'X' {
		return io.EOF
	}
	r, err := m.request(s.in, s.reserve)
	if err != nil {
		return err
	}
	b, err := s.borrow(ctx, m.kind, r)
	if err != nil {
		return err
	}
	if err := m.relay(b.out, s.in); err != nil || s.in.Buffered() > 0 {
		return err
	}
	err = b.out.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sending = false
	if s.loan == b && s.settled() { // the answers came first
		_ = b.pg.Conn().SetReadDeadline(time.Now())
	}
	return err
}

// borrow returns the connection that a message is to go to.
func (s *session) borrow(ctx context.Context, kind byte, r request) (*backend, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loan == nil {
		s.mu.Unlock()
		s.answers.Wait()
		b, err := s.pool.lend(ctx, s)
		if s.mu.Lock(); err != nil {
			return nil, err
		}
		s.loan, s.idle, s.cancelled = b, true, false
		s.startClock()
		s.answers.Go(func() { s.relayAnswers(b) })
	}
	if s.sending = true; !beginsNothing(kind) {
		s.unsynced = r.kind != 'Z'
	}
	if r.kind == 0 {
		return s.loan, nil
	}
	return s.loan, s.statements.ask(r)
}

// startClock gives the loan the time for one transaction. The lock is held.
func (s *session) startClock() {
	s.deadline = time.Now().Add(s.pool.loanTime)
	_, _ = s.loan.pg.Conn().SetDeadline(s.deadline), s.client.SetWriteDeadline(s.deadline)
}

// settled reports whether the loan can end. The lock is held.
func (s *session) settled() bool {
	return s.idle && !s.unsynced && !s.sending && len(s.statements.asked) == 0
}

// relayAnswers passes on what the database says, until the loan ends.
func (s *session) relayAnswers(b *backend) {
	for {
		m, err := readHead(b.in)
		if err == nil {
			err = s.relayAnswer(b, m)
		} else if errors.Is(err, os.ErrDeadlineExceeded) && time.Now().Before(s.deadline) { // relayRequest woke it
			err = b.pg.Conn().SetReadDeadline(s.deadline)
		}
		if err != nil {
			s.breakLoan(b, err)
			return
		}
		if s.endLoan(b) {
			return
		}
	}
}

func (s *session) relayAnswer(b *backend, m message) error {
	if err := s.follow(b, m); err != nil {
		return err
	}
	if err := m.relay(s.out, b.in); err != nil || b.in.Buffered() > 0 {
		return err
	}
	return s.out.Flush()
}

// follow notes what an answer says of the session's state.
func (s *session) follow(b *backend, m message) error {
	var status []byte
	if m.kind == 'Z' {
		var err error
		if status, err = b.in.Peek(1); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch m.kind {
	case '1':
		s.statements.answer('P')
	case '3':
		s.statements.answer('C')
	case 'Z':
		s.statements.answer('Z')
		if s.idle = status[0] == 'I'; s.idle && !s.settled() { // a driver that pipelines has sent the next already
			s.startClock()
		}
	}
	return nil
}

func (s *session) endLoan(b *backend) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.settled() || b.in.Buffered() > 0 {
		return false
	}
	s.loan = nil
	s.pool.giveBack(b, !s.cancelled && b.pg.Conn().SetDeadline(time.Time{}) == nil)
	return true
}

// breakLoan ends the session, whose transaction is lost.
func (s *session) breakLoan(b *backend, cause error) {
	s.mu.Lock()
	refusal, running := s.refusal, s.unsynced || len(s.statements.asked) > 0
	s.mu.Unlock()
	switch {
	case refusal != nil:
		s.hangUp(refusal)
	case errors.Is(cause, os.ErrDeadlineExceeded):
		s.hangUp(fmt.Errorf("the transaction took longer than %v", s.pool.loanTime))
	default:
		s.pool.doubt()
		s.hangUp(errors.New("the connection to the database was lost"))
	}
	if running {
		b.cancel()
	}
	s.pool.giveBack(b, false)
}

// abandon ends any loan, for a session that is over.
func (s *session) abandon(cause error) {
	s.mu.Lock()
	if errors.As(cause, new(limitError)) {
		s.refusal = cause
	}
	if s.loan != nil && !s.settled() {
		s.cancelled = true
		_ = s.loan.pg.Conn().Close()
	}
	s.mu.Unlock()
	s.answers.Wait()
}

func (s *session) cancelQuery() {
	s.mu.Lock()
	b := s.loan
	s.cancelled = true
	s.mu.Unlock()
	if b != nil {
		b.cancel()
	}
}

// hangUp tells the driver why, if it is still listening.
func (s *session) hangUp(cause error) {
	failure := &pgproto3.ErrorResponse{Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: "08006", Message: "Hyperdrive: " + cause.Error()}
	if refusal, ok := errors.AsType[*pgconn.PgError](cause); ok {
		failure.Code = refusal.Code
	}
	_ = s.client.SetWriteDeadline(time.Now().Add(time.Second))
	_ = s.say(failure)
	_ = s.client.Close()
}

func (s *session) say(messages ...pgproto3.BackendMessage) (err error) {
	var data []byte
	for _, m := range messages {
		if data, err = m.Encode(data); err != nil {
			return err
		}
	}
	_, err = s.client.Write(data)
	return err
}
