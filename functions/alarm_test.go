package functions_test

import (
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/pages"
)

// hasten edits the only alarm of a closed fixture's store, as though time had passed.
func (f *fixture) hasten(edit func(*pages.Alarm)) {
	f.Helper()
	store := pages.Open(f.Context(), pages.Config{Meta: f.stack.Meta, Manual: true})
	defer store.Close()
	var only pages.ID
	f.check(store.Alarms(f.Context(), func(id pages.ID, _ int64) bool { only = id; return false }))
	db, err := store.Claim(f.Context(), only, "")
	f.check(err)
	alarm := db.Head().Alarm
	edit(&alarm)
	_, err = db.SwapAlarm(f.Context(), db.Head().Alarm, alarm)
	f.check(err)
}

// soonestAlarm returns when the store's first alarm is due, or zero.
func (f *fixture) soonestAlarm() (soonest int64) {
	store := pages.Open(f.Context(), pages.Config{Meta: f.stack.Meta, Manual: true})
	defer store.Close()
	f.check(store.Alarms(f.Context(), func(_ pages.ID, due int64) bool { soonest = due; return false }))
	return soonest
}

func TestAlarmRingsAfterARestartWithNoCaller(t *testing.T) {
	f := newFixture(t)
	f.house(`async fetch() { await this.ctx.storage.setAlarm(Date.now() + 3600e3); return new Response("set") }
		alarm(info) { console.log("rang", this.ctx.id.name, info.isRetry) }`, askRoom)
	f.answers(get("test", "/bell"), "set")
	f.check(f.Close())
	f.hasten(func(a *pages.Alarm) { a.Time = time.Now().UnixMilli() })
	f.open(0)
	f.logs("rang /bell false")
	f.eventually("clearing the alarm", func() bool { return f.soonestAlarm() == 0 })
}

func TestAlarmsOfManyObjectsRingAndCanBeSetAgain(t *testing.T) {
	f := newFixture(t)
	f.house(`rings = 0
		set() { this.ctx.storage.setAlarm(Date.now()) }
		async alarm() {
			const n = (this.ctx.storage.kv.get("n") ?? 0) + 1
			this.ctx.storage.kv.put("n", n)
			if (n < 3) this.ctx.storage.setAlarm(Date.now() + 2)
			else await this.env.ROOMS.getByName("/").heard()
		}
		heard() { if (++this.rings === 20) console.log("all have rung") }`, `
		await Promise.all(Array.from({length: 20}, () => env.ROOMS.get(env.ROOMS.newUniqueId()).set()))
		return new Response("set")`)
	f.answers(get("test", "/"), "set")
	f.logs("all have rung")
}

func TestFailingAlarmIsRetriedAndThenDropped(t *testing.T) {
	for name, members := range map[string]string{
		"handler":     `alarm(info) { throw new Error("broken " + info.retryCount) }`,
		"constructor": `constructor(ctx, env) { super(ctx, env); if (ctx.storage.kv.get("armed")) throw new Error("broken") } alarm() {}`,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.house(members+` fetch() { this.ctx.storage.kv.put("armed", 1); this.ctx.storage.setAlarm(Date.now() + 3600e3); return new Response("set") }`, askRoom)
			f.answers(get("test", "/"), "set")
			f.check(f.Close())

			began := time.Now().UnixMilli()
			f.hasten(func(a *pages.Alarm) { a.Time, a.Retries = began, limits.AlarmRetries-1 })
			f.open(0)
			f.eventually("postponing the alarm", func() bool { return f.soonestAlarm() > began })
			f.logs("retries_left=1 error=")
			f.check(f.Close())

			f.hasten(func(a *pages.Alarm) {
				backoff := limits.AlarmBackoff << (limits.AlarmRetries - 1)
				if a.Time != began || a.Retries != limits.AlarmRetries || a.RetryAt < began+backoff.Milliseconds() {
					t.Errorf("the alarm of %d became %+v", began, *a)
				}
				a.RetryAt = began
			})
			f.open(0)
			f.eventually("dropping the alarm", func() bool { return f.soonestAlarm() == 0 })
			if name == "handler" {
				f.logs("broken 6")
			}
		})
	}
}
