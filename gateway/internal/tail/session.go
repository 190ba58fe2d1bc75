package tail

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/cluster"
)

const (
	sessionLifetime = 6 * time.Hour
	maxSessions     = 1000

	findService = "tail-find"
	endService  = "tail-end"
)

// What using a session can fail with.
var (
	ErrNoSession       = errors.New("there is no such tail, or it has expired")
	ErrTooManySessions = fmt.Errorf("a server has at most %d tails: delete some", maxSessions)
)

// Session is the right to tail a script. Its socket comes without a key, so its
// id is the secret.
type Session struct {
	Script  string
	Filters Filters
	Expires time.Time
}

// Sessions are kept in memory. In a cluster an id ends in that of the node that
// made it, from which the node that gets the socket takes a copy.
type Sessions struct {
	node *cluster.Node

	mu   sync.Mutex
	byID map[string]openSession
}

type openSession struct {
	Session
	life context.Context
	end  context.CancelFunc
}

// NewSessions returns none, and answers other nodes for as long as node lasts.
func NewSessions(node *cluster.Node) *Sessions {
	t := &Sessions{node: node, byID: map[string]openSession{}}
	node.Answer(findService, func(_ context.Context, id []byte) ([]byte, error) {
		if s, ok := t.own(string(id)); ok {
			return json.Marshal(s.Session)
		}
		return nil, nil
	})
	node.Answer(endService, func(_ context.Context, id []byte) ([]byte, error) {
		t.endOwn(string(id))
		return nil, nil
	})
	return t
}

// Add begins a session, and sets when it expires.
func (t *Sessions) Add(s *Session) (id string, _ error) {
	s.Expires = time.Now().Add(sessionLifetime).UTC()
	id = strings.TrimSuffix(strings.ToLower(rand.Text())+"-"+t.node.Self().ID, "-")
	_, err := t.keep(id, *s)
	return id, err
}

// Find returns a session, and a context that ends when it is ended or expires.
func (t *Sessions) Find(ctx context.Context, id string) (Session, context.Context, error) {
	s, ok := t.own(id)
	if ok {
		return s.Session, s.life, nil
	}
	_, maker, _ := strings.Cut(id, "-")
	if m, _ := t.node.Member(maker); !m.Alive {
		return Session{}, nil, ErrNoSession
	}
	reply, err := t.node.Call(ctx, maker, findService, []byte(id))
	if err == nil && len(reply) == 0 {
		err = ErrNoSession
	}
	if err == nil {
		err = json.Unmarshal(reply, &s.Session)
	}
	if err == nil {
		s, err = t.keep(id, s.Session)
	}
	return s.Session, s.life, err
}

// End ends a session on every node. It succeeds for one that is gone, as all are after a restart.
func (t *Sessions) End(ctx context.Context, id string) error {
	t.endOwn(id)
	_, err := t.node.Ask(ctx, endService, []byte(id))
	return err
}

func (t *Sessions) keep(id string, s Session) (openSession, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.byID, func(_ string, s openSession) bool { return s.life.Err() != nil })
	open, ok := t.byID[id]
	if ok {
		return open, nil
	}
	if len(t.byID) >= maxSessions {
		return open, ErrTooManySessions
	}
	open.Session = s
	open.life, open.end = context.WithDeadline(context.Background(), s.Expires)
	t.byID[id] = open
	return open, nil
}

func (t *Sessions) own(id string) (openSession, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s, ok := t.byID[id]
	return s, ok && s.life.Err() == nil
}

func (t *Sessions) endOwn(id string) {
	if s, ok := t.own(id); ok {
		s.end()
	}
}
