package wrangler

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/settings"
)

// bindings reads everything that becomes a property of the env of script.
func bindings(config table, script string) []settings.Binding {
	list := vars(config.table("vars"))
	for _, t := range config.tables("kv_namespaces") {
		name := t.required("binding")
		list = append(list, settings.Binding{Name: name, Kind: settings.KV, Namespace: cmp.Or(t.text("id"), implied(script, name))})
		t.finish("preview_id", "remote", "experimental_remote")
	}
	for _, t := range config.tables("r2_buckets") {
		name := t.required("binding")
		list = append(list, settings.Binding{Name: name, Kind: settings.R2, Bucket: cmp.Or(t.text("bucket_name"), implied(script, name))})
		t.finish("preview_bucket_name", "remote", "experimental_remote")
	}
	for _, t := range config.tables("services") {
		list = append(list, settings.Binding{
			Name: t.required("binding"), Kind: settings.Service, Service: t.required("service"),
			Entrypoint: t.text("entrypoint"), Props: compact(take[json.RawMessage](t, "props", "an object")),
		})
		t.finish("remote", "experimental_remote")
	}
	if t := config.table("version_metadata"); len(t.fields) > 0 {
		list = append(list, settings.Binding{Name: t.required("binding"), Kind: settings.Version})
		t.finish()
	}
	secrets := config.table("secrets")
	for _, name := range take[[]string](secrets, "required", "a list of strings") {
		list = append(list, settings.Binding{Name: name, Kind: settings.Inherit})
	}
	secrets.finish()
	return list
}

func vars(t table) (list []settings.Binding) {
	for _, name := range t.keys() {
		b := settings.Binding{Name: name, Kind: settings.Text}
		if raw := t.fields[name]; raw[0] == '"' {
			b.Text = t.text(name)
		} else {
			b.Kind, b.JSON = settings.JSON, compact(raw)
		}
		list = append(list, b)
	}
	return list
}

func compact(raw json.RawMessage) json.RawMessage {
	if raw == nil {
		return nil
	}
	var text bytes.Buffer
	_ = json.Compact(&text, raw) // it has been parsed once
	return text.Bytes()
}

// implied names the bucket or namespace of a binding that gives none, as wrangler does.
func implied(script, binding string) string {
	return script + "-" + strings.ReplaceAll(strings.ToLower(binding), "_", "-")
}
