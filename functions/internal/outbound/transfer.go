package outbound

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// transfer is one request and its answer. Its alarm runs only while it waits
// for the origin, so a slow client or script is never taken for a dead origin.
type transfer struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	release func()

	mu      sync.Mutex
	alarm   *time.Timer
	hasHead bool // from then on the answer's reader sets the alarm, not the request's
}

func newTransfer(ctx context.Context, release func()) *transfer {
	t := &transfer{release: release}
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	t.alarm = time.AfterFunc(limits.AnswerTime, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.hasHead {
			t.cancel(fmt.Errorf("timed out: the origin sent nothing for %v", limits.Silence))
		} else {
			t.cancel(fmt.Errorf("timed out: the origin did not answer within %v", limits.AnswerTime))
		}
	})
	return t
}

func (t *transfer) answered() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hasHead = true
	t.alarm.Stop()
}

// awaitHead starts or stops the alarm on behalf of the request's body.
func (t *transfer) awaitHead(waiting bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.hasHead:
	case waiting:
		t.alarm.Reset(limits.AnswerTime)
	default:
		t.alarm.Stop()
	}
}

// explain prefers the reason why the transfer was stopped to its symptom.
func (t *transfer) explain(err error) error {
	if t.ctx.Err() != nil {
		return context.Cause(t.ctx)
	}
	return err
}

func (t *transfer) end() {
	t.cancel(nil)
	t.release()
}

type requestBody struct {
	io.ReadCloser
	transfer *transfer
}

func (b *requestBody) Read(p []byte) (int, error) {
	b.transfer.awaitHead(false)
	defer b.transfer.awaitHead(true)
	return b.ReadCloser.Read(p)
}

type answerBody struct {
	body     io.ReadCloser
	transfer *transfer
}

func (b *answerBody) Read(p []byte) (int, error) {
	b.transfer.alarm.Reset(limits.Silence)
	n, err := b.body.Read(p)
	b.transfer.alarm.Stop()
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure, not an end
		err = fmt.Errorf("the origin's answer broke off: %w", b.transfer.explain(err))
	}
	return n, err
}

func (b *answerBody) Close() error {
	defer b.transfer.end()
	return b.body.Close()
}
