package pages

import (
	"cmp"
	"context"
	"errors"
)

// Alarm is when an object is to be woken. Times are in milliseconds since 1970.
type Alarm struct {
	Time    int64 // as the object set it; 0 for no alarm
	RetryAt int64 // of the next attempt, once one has failed
	Retries int
}

// Due returns when the alarm should next run.
func (a Alarm) Due() int64 { return cmp.Or(a.RetryAt, a.Time) }

func (a Alarm) check() error {
	if a.Time < 0 || a.RetryAt < 0 || a.Retries < 0 {
		return errors.New("an alarm cannot be set before 1970")
	}
	return nil
}

// Alarms calls fn with each alarm, earliest first, until it returns false.
func (s *Store) Alarms(ctx context.Context, fn func(id ID, due int64) bool) error {
	c, err := s.meta.Scan(ctx, alarms)
	if err != nil {
		return err
	}
	defer c.Close()
	for c.Seek(alarms); c.Valid(); c.Next() {
		key := string(c.Key())
		id, err := idOf(key)
		if err != nil || !fn(id, dueOf(key)) {
			return err
		}
	}
	return c.Err()
}

// WatchAlarms calls fn with the due time of each alarm that is set or removed,
// and with zero if some were missed. fn must be quick, and must not write.
func (s *Store) WatchAlarms(fn func(due int64)) (stop func()) {
	stopKeys := s.meta.Watch(alarms, func(key string) { fn(dueOf(key)) })
	stopGaps := s.meta.WatchGaps(func() { fn(0) })
	return func() {
		stopKeys()
		stopGaps()
	}
}

// SwapAlarm replaces the alarm if it is still from, and reports whether it was.
// Staged pages stay staged.
func (d *Database) SwapAlarm(ctx context.Context, from, to Alarm) (swapped bool, err error) {
	if err := to.check(); err != nil {
		return false, err
	}
	err = d.write(func() error {
		v := *d.view.Load()
		if v.head.Alarm != from {
			return nil
		}
		txn, before := d.begin(), v.head
		v.head.Alarm = to
		replaceHead(txn, d.id, before, v.head)
		if err := d.commit(ctx, txn, 0); err != nil {
			return err
		}
		d.view.Store(&v)
		swapped = true
		return nil
	})
	return swapped, err
}
