package kvstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/internal/wire"
)

// relayTimeout outlasts a commit that waits out a paused writer.
const relayTimeout = 15 * time.Second

func (s *Store) relays() bool { return s.shared != nil && s.shared.relay != nil }

// commitFar has another process commit txn, and then hears of it, so that this one reads its own writes.
func (e *shared) commitFar(ctx context.Context, txn *Txn) error {
	if e.isClosed() {
		return ErrClosed
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), relayTimeout)
	defer cancel()
	reply, err := e.relay(ctx, txn.encode())
	switch {
	case errors.Is(err, ErrUnavailable), errors.Is(err, errors.ErrUnsupported):
		return err
	case err != nil:
		return fmt.Errorf("%w: relay it: %s", ErrUnknown, err.Error())
	}
	if err = decodeOutcome(reply); err == nil || errors.Is(err, ErrConflict) {
		e.catchUp()
	}
	return err
}

// CommitRelayed commits what another process gave to its Relay, and returns the reply.
func (s *Store) CommitRelayed(ctx context.Context, request []byte) (reply []byte) {
	txn, err := decodeTxn(request)
	if err == nil {
		err = s.Commit(ctx, txn)
	}
	if errors.Is(err, ErrClosed) || err != nil && errors.Is(err, ctx.Err()) { // neither is true of the sender
		err = fmt.Errorf("%w: the node that relays commits is stopping", ErrUnavailable)
	}
	return encodeOutcome(err)
}

// outcomes are numbered on the wire by their places, and the next number is for any other failure.
func outcomes() []error {
	return []error{nil, ErrUnknown, ErrConflict, ErrLeaseLost, ErrTooLarge, ErrBusy, ErrUnavailable, ErrNoSpace, ErrReadOnly, ErrCorrupt}
}

func encodeOutcome(err error) []byte {
	classes, class := outcomes(), 0
	for class < len(classes) && !errors.Is(err, classes[class]) {
		class++
	}
	var w wire.Writer
	if w.Uint(uint64(class)); err != nil {
		w.Text(err.Error())
	}
	return w
}

func decodeOutcome(reply []byte) error {
	classes, in := outcomes(), wire.NewReader(reply)
	class, failure := int(in.AtMost(uint64(len(classes)))), new(relayedError)
	if class != 0 {
		failure.text = in.Text()
	}
	switch {
	case in.Finish() != nil:
		return fmt.Errorf("%w: the relay's reply is malformed", ErrUnknown)
	case class == 0:
		return nil
	case class < len(classes):
		failure.class = classes[class]
	}
	return failure
}

// relayedError is a failure in another process.
type relayedError struct {
	class error
	text  string
}

func (e *relayedError) Error() string { return e.text }

func (e *relayedError) Unwrap() error { return e.class }
