package functions

import (
	"time"

	"github.com/ledgestore/ledge/functions/internal/cache"
	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/functions/internal/storage"
	"github.com/ledgestore/ledge/functions/internal/tail"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/usage"
)

// world is what the server lets one version of a script reach.
type world struct {
	*Service
	script     *Script
	namespaces []uint64 // of its bindings, by position; nil if none is to Durable Objects
}

func (w world) Binding(name string, call *invoke.Call) host.Binding {
	if name == wire.CacheBinding {
		return cache.Binding{Store: w.reach.cache, Script: w.script.Name, Coder: w.Coder()}
	}
	for _, b := range w.script.Bindings {
		switch {
		case b.Name != name:
		case b.Kind == settings.KV && w.kv != nil:
			return storage.KV{Gate: w.kv, Script: w.script.Name, Namespace: b.Namespace, Shared: w.cluster != nil, Near: w.near, Log: w.log}
		case b.Kind == settings.D1:
			return w.databases.Binding(b.ID)
		case b.Kind == settings.R2:
			return w.bucket(b.Bucket)
		}
	}
	if event := call.Bucket; event != nil && event.Bound && name == wire.AttachedBinding(event.Bucket) {
		return w.bucket(event.Bucket)
	}
	return nil
}

func (w world) bucket(name string) host.Binding {
	if w.objects == nil {
		return nil
	}
	return storage.R2{Bucket: w.objects.Bind(w.script.Name, name), Log: w.log}
}

func (w world) Spend(requests int64, cpu time.Duration) {
	if w.meter != nil {
		counts := usage.Counts{ScriptRequests: requests, ScriptCPUMicros: cpu.Round(time.Microsecond).Microseconds()}
		w.meter.Record(usage.Script(w.script.Name), usage.Account{}, counts)
	}
}

func (w world) Record(call *invoke.Call) *tail.Recorder {
	return w.tails.Record(call, w.script.Version)
}
