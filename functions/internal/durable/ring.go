package durable

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/pages"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// ring makes one attempt at an object's alarm, and reports whether that has left
// the alarm cleared, changed or to another node.
func (d *Directory) ring(at host.Address) (moved bool) {
	head, err := d.Pages.Head(d.ctx, storageID(at))
	alarm := head.Alarm
	if err != nil || alarm.Time == 0 || alarm.Due() > time.Now().UnixMilli() {
		return err == nil // it has moved since the index was read
	}
	if err = d.attempt(at, alarm); err == nil {
		head, err = d.Pages.Head(d.ctx, storageID(at))
		return err == nil && head.Alarm != alarm
	}
	if _, elsewhere := d.misplaced(err); elsewhere {
		d.alarms.pass(at)
		return true
	}
	if !d.blamed(err) {
		return false
	}
	var next pages.Alarm
	if alarm.Retries < limits.AlarmRetries {
		retryAt := time.Now().Add(limits.AlarmBackoff << alarm.Retries)
		next = pages.Alarm{Time: alarm.Time, RetryAt: retryAt.UnixMilli(), Retries: alarm.Retries + 1}
	}
	d.Log.Warn("an alarm failed", "object", storageID(at), "retries_left", limits.AlarmRetries-alarm.Retries, "error", err)
	return d.withClaim(at, func(db *pages.Database) error {
		_, err := db.SwapAlarm(d.ctx, alarm, next)
		return err
	}) == nil
}

func (d *Directory) attempt(at host.Address, alarm pages.Alarm) error {
	overdue := &wire.Fault{Message: fmt.Sprintf("Durable Object reset because its alarm took more than %v.", limits.Scheduled), Reset: true}
	ctx, cancel := context.WithTimeoutCause(d.ctx, limits.Scheduled, overdue)
	defer cancel()
	event := &host.AlarmEvent{Alarm: wire.Alarm{Time: alarm.Time, Retries: alarm.Retries, Last: alarm.Retries >= limits.AlarmRetries}}
	err := d.reach(ctx, at, nil, func(in *instance) error {
		if now := in.db.Head().Alarm; now.Time == alarm.Time && now.Retries > alarm.Retries {
			return nil // another node has made this attempt
		}
		wait, err := in.exchange.Visit(ctx, event)
		if err == nil {
			err = wait()
		}
		if errors.Is(err, overdue) {
			in.exchange.Reset(overdue) // or the retry would run beside it
		}
		return err
	})
	if _, elsewhere := d.misplaced(err); err == nil || elsewhere || errors.Is(err, host.ErrGone) {
		return err
	}
	return d.fault(at, err)
}

// blamed reports whether a failure is the object's own, and so uses up a retry.
func (d *Directory) blamed(err error) bool {
	fault, ok := errors.AsType[*wire.Fault](err)
	return d.ctx.Err() == nil && (!ok || fault.Remote || !fault.Retryable && !fault.Overloaded)
}

// withClaim calls use with an object's database without running its code, which
// may be what is broken.
func (d *Directory) withClaim(at host.Address, use func(*pages.Database) error) error {
	for range maxAttempts {
		used := make(chan error, 1)
		in, err := d.occupant(at, func(in *instance) {
			var err error
			if in.db, err = d.claim(at, ""); err == nil {
				err = use(in.db)
			}
			used <- err
			in.err = host.ErrGone // for the events that have come meanwhile
			close(in.ready)
			d.vacate(in)
		})
		if err != nil {
			return err
		}
		if <-in.ready; len(used) > 0 {
			return <-used
		}
		if in.err == nil {
			if err := use(in.db); !errors.Is(err, pages.ErrFenced) {
				return err
			}
		}
		<-in.gone
	}
	return host.ErrGone
}
