package kvstore

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/ledgestore/ledge/kvstore/internal/postgres"
)

// The bounds of one exchange. A key may have a large value, and a barrier has none.
const (
	maxRoundKeys = 64
	maxRoundAsks = 4096
)

// ask is a wait for an exchange that has yet to begin. Those that wait together share one.
type ask struct {
	key     string // "" for a barrier alone
	reading *postgres.Reading
	at      Revision
	err     error
	done    chan struct{}
}

func (e *shared) get(ctx context.Context, key string) (Entry, Revision, error) {
	a, err := e.ask(ctx, key)
	if err != nil {
		return Entry{}, 0, err
	}
	p, err := a.reading.Pair(key)
	if err == nil && p.Revision == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return Entry{}, a.at, err
	}
	return Entry{Key: key, Value: bytes.Clone(p.Value), Revision: Revision(p.Revision)}, a.at, nil
}

func (e *shared) ask(ctx context.Context, key string) (*ask, error) {
	a := &ask{key: key, done: make(chan struct{})}
	select {
	case e.asks <- a:
	case <-e.closed:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case <-a.done:
		return a, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e *shared) readLoop(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-e.asks:
			round, keys := e.gather(first, maxRoundKeys)
			reading, at, err := e.read(ctx, keys)
			if ctx.Err() != nil {
				err = ErrClosed
			}
			if errors.Is(err, ErrUnavailable) { // or else a queue would wait out one timeout after another
				waiting, _ := e.gather(nil, maxRoundAsks)
				round = append(round, waiting...)
			}
			for _, a := range round {
				a.reading, a.at, a.err = reading, at, err
				close(a.done)
			}
		}
	}
}

// gather returns first, if there is one, with the asks that are waiting, and their keys.
func (e *shared) gather(first *ask, maxKeys int) (round []*ask, keys [][]byte) {
	for a := first; ; {
		if a != nil {
			if round = append(round, a); a.key != "" {
				keys = append(keys, []byte(a.key))
			}
		}
		if len(keys) == maxKeys || len(round) == maxRoundAsks {
			return round, keys
		}
		select {
		case a = <-e.asks:
		default:
			return round, keys
		}
	}
}

func (e *shared) read(ctx context.Context, keys [][]byte) (*postgres.Reading, Revision, error) {
	for {
		from, _ := e.follower.now()
		asked := time.Now()
		reading, err := e.db.Read(ctx, from.Position, keys)
		if err != nil {
			return nil, 0, err
		}
		if at, ok := e.follower.absorb(from, &reading.News, asked); ok {
			return reading, at, nil
		}
	}
}
