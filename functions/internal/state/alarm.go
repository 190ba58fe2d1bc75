package state

import (
	"math"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const lastDate = 8.64e15 // the latest that a Date can hold

// BeginAlarm reports whether the alarm is due. If so it stays stored, in case
// its handler fails, but the script sees none until it sets another.
func (s *Storage) BeginAlarm() bool {
	at := s.db.Alarm()
	if at == 0 || at > s.Now().UnixMilli() {
		return false
	}
	s.ringing = at
	return true
}

// EndAlarm deletes the alarm if its handler succeeded and set no other. It is called in a turn.
func (s *Storage) EndAlarm(ok bool) {
	if ok && s.db.Alarm() == s.ringing {
		s.db.SetAlarm(0)
		s.commitSoon()
	}
	s.ringing = 0
}

func (v *view) getAlarm(js.Call) goja.Value {
	if at := v.enter().Alarm(); at != 0 && at != v.ringing {
		return v.ToValue(at)
	}
	return goja.Null()
}

func (v *view) setAlarm(call js.Call) goja.Value {
	v.Need(call, 1)
	switch when := call.Argument(0).ToFloat(); {
	case math.IsNaN(when) || when > lastDate:
		panic(v.NewTypeError("setAlarm() needs a valid Date or a number of milliseconds"))
	case when <= 0:
		panic(v.NewTypeError("setAlarm() cannot be called with an alarm time <= 0"))
	case !v.hasAlarmHandler():
		panic(v.NewTypeError("Your Durable Object class must have an alarm() handler in order to call setAlarm()"))
	default:
		// It must differ from the one that is ringing, which is about to be deleted.
		v.enter().SetAlarm(max(int64(when), v.Now().UnixMilli(), v.ringing+1))
	}
	return goja.Undefined()
}

func (v *view) deleteAlarm(js.Call) goja.Value {
	v.enter().SetAlarm(0)
	return goja.Undefined()
}
