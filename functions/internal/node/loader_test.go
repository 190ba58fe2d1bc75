package node

import (
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/webapi"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// BenchmarkFirstUse is what an isolate pays, once, for a module.
func BenchmarkFirstUse(b *testing.B) {
	for name := range strings.FieldsSeq(supported) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				realm := js.New()
				webapi.Install(realm, nil)
				Install(realm, nil, &wire.Settings{})
				b.StartTimer()
				if err := realm.Run(func() { realm.Invoke(realm.Get(requireHook), nil, realm.ToValue(name)) }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
