package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Kind says what a binding is, as Cloudflare's API spells it.
type Kind string

// The kinds of binding.
const (
	Text Kind = "plain_text"
	JSON Kind = "json"
	KV   Kind = "kv_namespace"
	R2   Kind = "r2_bucket"

	Secret  Kind = "secret_text" // its Text is given at deploy, and never read back
	Service Kind = "service"
	Assets  Kind = "assets"
	Version Kind = "version_metadata"

	DurableObject Kind = "durable_object_namespace"
	D1            Kind = "d1"
	Hyperdrive    Kind = "hyperdrive"

	// Inherit stands, at deploy, for the last version's binding of the same name.
	Inherit Kind = "inherit"
)

// Binding is one property of env, in the shape that Cloudflare's API gives it.
// Beside Name and Kind, only the field of that kind is set.
type Binding struct {
	Name string `json:"name"`
	Kind Kind   `json:"type"`

	Text      string          `json:"text,omitempty"`
	JSON      json.RawMessage `json:"json,omitempty"`
	Namespace string          `json:"namespace_id,omitempty"` // the public id
	Bucket    string          `json:"bucket_name,omitempty"`
	Service   string          `json:"service,omitempty"` // a script's name

	Entrypoint string `json:"entrypoint,omitempty"`  // the export of a Service; "" means "default"
	Class      string `json:"class_name,omitempty"`  // of a DurableObject
	Script     string `json:"script_name,omitempty"` // that has the Class, or "" for this one
	ID         string `json:"id,omitempty"`          // of a D1 database or a Hyperdrive

	// Props is an object that the entrypoint of a Service gets as ctx.props.
	Props json.RawMessage `json:"props,omitempty"`

	// Sealed is a Secret's Text as it is stored.
	Sealed []byte `json:"sealed,omitempty"`

	// Dev marks a Secret that stands in for a real one. It never replaces one,
	// and no later deploy carries it over.
	Dev bool `json:"dev,omitempty"`
}

func (b Binding) valueBytes() int {
	return len(b.Text) + len(b.JSON) + len(b.Namespace) + len(b.Bucket) + len(b.Service) + len(b.Sealed) +
		len(b.Entrypoint) + len(b.Class) + len(b.Script) + len(b.ID) + len(b.Props)
}

func (b Binding) check() (err error) {
	var own int
	switch b.Kind {
	case Text, Secret:
		own = len(b.Text)
	case JSON:
		if own = len(b.JSON); !json.Valid(b.JSON) {
			err = errors.New("its value is not JSON")
		}
	case KV:
		own, err = len(b.Namespace), checkName("namespace id", b.Namespace)
	case R2:
		own, err = len(b.Bucket), checkName("bucket name", b.Bucket)
	case Service:
		own, err = len(b.Service)+len(b.Entrypoint)+len(b.Props), CheckScriptName(b.Service)
		if len(b.Props) > 0 && json.Unmarshal(b.Props, new(map[string]json.RawMessage)) != nil {
			err = errors.New("its props must be an object")
		}
	case DurableObject:
		if own, err = len(b.Class)+len(b.Script), checkName("class name", b.Class); err == nil && b.Script != "" {
			err = CheckScriptName(b.Script)
		}
	case D1, Hyperdrive:
		own, err = len(b.ID), checkName("id", b.ID)
	case Assets, Version, Inherit:
	default:
		return fmt.Errorf("bindings of type %.70q are not supported", b.Kind)
	}
	switch {
	case own != b.valueBytes() || b.Dev && b.Kind != Secret:
		return fmt.Errorf("it has a field that does not belong to type %s", b.Kind)
	case own > maxVarBytes:
		return fmt.Errorf("its value is %d bytes; the limit is %d KiB", own, maxVarBytes>>10)
	}
	return cmp.Or(checkName("name", b.Name), err)
}

func checkName(what, name string) error {
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("the %s %.70q must be 1 to %d bytes, with no control characters", what, name, maxName)
	}
	return nil
}

// CheckScriptName accepts DNS labels, since a script's name is part of its host.
func CheckScriptName(name string) error {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789-"
	if name == "" || len(name) > limits.NameBytes || strings.Trim(name, alphabet) != "" || strings.Trim(name, "-") != name {
		return fmt.Errorf("the name %.70q must be 1 to %d lower-case letters, digits and inner hyphens", name, limits.NameBytes)
	}
	return nil
}
