package catalog

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

// maxClockStep is how far a clock may be set back without a minute running
// twice. Past it, the last claim is taken to come from a clock that was wrong.
const maxClockStep = time.Hour

// SetCrons replaces a script's cron triggers. They are repeated under a prefix
// of their own, so that scripts with none cost the scheduler nothing.
func (c *Catalog) SetCrons(ctx context.Context, name string, crons []string) error {
	return c.update(ctx, name, func(e *edit) error {
		if e.script == nil {
			return noScript(name)
		}
		if e.script.Crons = crons; len(crons) == 0 {
			e.txn.Delete(cronsPrefix + name)
			return nil
		}
		return put(&e.txn, cronsPrefix+name, crons)
	})
}

// EachCron calls fn with every cron trigger of every script.
func (c *Catalog) EachCron(ctx context.Context, fn func(script, cron string)) error {
	return c.meta.Each(ctx, cronsPrefix, func(e kvstore.Entry) error {
		crons, err := decode[[]string](e)
		if err != nil {
			return err
		}
		for _, cron := range *crons {
			fn(strings.TrimPrefix(e.Key, cronsPrefix), cron)
		}
		return nil
	})
}

// tick is the latest minute whose triggers were claimed.
type tick struct {
	Minute time.Time `json:"minute"`
	Token  string    `json:"token"`
}

// Claim reports whether token is the first to ask for a minute's triggers.
func (c *Catalog) Claim(ctx context.Context, minute time.Time, token string) (bool, error) {
	entry, err := c.meta.Get(ctx, tickKey)
	last := new(tick)
	if err == nil {
		last, err = decode[tick](entry)
	}
	if err != nil && !errors.Is(err, kvstore.ErrNotFound) {
		return false, err
	}
	if ahead := last.Minute.Sub(minute); ahead >= 0 && ahead <= maxClockStep {
		return ahead == 0 && last.Token == token, nil
	}
	var txn kvstore.Txn
	txn.IfRevision(tickKey, entry.Revision)
	if err = put(&txn, tickKey, tick{minute, token}); err == nil {
		err = c.meta.Commit(ctx, &txn)
	}
	if errors.Is(err, kvstore.ErrConflict) {
		return false, nil
	}
	return err == nil, err
}
