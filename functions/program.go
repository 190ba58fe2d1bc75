package functions

import (
	"context"
	"encoding/json"

	"github.com/ledgestore/ledge/functions/internal/host"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// load reads what a new runner of a version needs.
func (w world) load(ctx context.Context) (host.Program, error) {
	code, err := w.catalog.Code(ctx, &w.script.Release)
	if err != nil {
		return host.Program{}, err
	}
	open, err := w.unseal(w.script.Release)
	if err != nil {
		return host.Program{}, err
	}
	p := program(&open, code)
	for i, namespace := range w.namespaces {
		p.Env[i].Namespace = namespace
	}
	for i := range p.Classes {
		p.Classes[i].Namespace = w.ownNamespace(p.Classes[i].Name)
	}
	return p, nil
}

// program is what a runner is told of a version: the names of its bindings, but
// not where they lead.
func program(script *Release, code Bundle) host.Program {
	p := host.Program{Script: script.Name, Code: code.Code, SourceMap: code.SourceMap, CPU: script.CPU()}
	p.CompatibilityDate, p.CompatibilityFlags = script.CompatibilityDate, script.CompatibilityFlags
	for _, name := range script.ClassNames {
		p.Classes = append(p.Classes, wire.Member{Name: name})
	}
	for _, b := range script.Bindings {
		member := wire.Member{Name: b.Name}
		switch b.Kind {
		case settings.Text, settings.Secret:
			member.JSON, _ = json.Marshal(b.Text) // a string cannot fail
		case settings.JSON:
			member.JSON = b.JSON
		case settings.Version:
			member.JSON, _ = json.Marshal(map[string]any{"id": script.Version, "tag": script.Tag, "timestamp": script.Created})
		case settings.KV:
			member.Kind = wire.KVNamespace
		case settings.R2:
			member.Kind = wire.R2Bucket
		case settings.Service, settings.Assets:
			member.Kind = wire.Fetcher
		case settings.DurableObject:
			member.Kind = wire.ObjectNamespace
		case settings.D1:
			member.Kind = wire.D1Database
		case settings.Hyperdrive:
			member.Kind = wire.Hyperdrive
		}
		p.Env = append(p.Env, member)
	}
	return p
}
