package functions

import (
	"encoding/json"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// program is what a runner is told of a version: the names of its bindings, but
// not where they lead.
func program(script *Script, code Bundle) host.Program {
	p := host.Program{Script: script.Name, Code: code.Code, SourceMap: code.SourceMap, CPU: script.CPU()}
	p.CompatibilityDate, p.CompatibilityFlags = script.CompatibilityDate, script.CompatibilityFlags
	for _, b := range script.Bindings {
		member := wire.Member{Name: b.Name}
		switch b.Kind {
		case settings.Text:
			member.JSON, _ = json.Marshal(b.Text) // a string cannot fail
		case settings.JSON:
			member.JSON = b.JSON
		case settings.KV:
			member.Kind = wire.KVNamespace
		case settings.R2:
			member.Kind = wire.R2Bucket
		}
		p.Env = append(p.Env, member)
	}
	return p
}
