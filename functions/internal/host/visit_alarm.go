package host

import (
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
)

// AlarmEvent is one attempt at an object's alarm.
type AlarmEvent struct{ wire.Alarm }

func (e *AlarmEvent) frame(*Exchange) (wire.Kind, wire.Message) { return wire.VisitAlarm, &e.Alarm }
func (e *AlarmEvent) accept(*Exchange, []byte) error            { return nil }
func (e *AlarmEvent) discard()                                  {}
func (e *AlarmEvent) describe() invoke.TraceEvent               { return invoke.TraceEvent{ScheduledTime: e.Time} }
