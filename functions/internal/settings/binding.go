package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// Kind says what a binding is, as Cloudflare's API spells it.
type Kind string

// The kinds of binding.
const (
	Text Kind = "plain_text"
	JSON Kind = "json"
	KV   Kind = "kv_namespace"
	R2   Kind = "r2_bucket"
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
}

func (b Binding) valueBytes() int {
	return len(b.Text) + len(b.JSON) + len(b.Namespace) + len(b.Bucket)
}

func (b Binding) check() (err error) {
	var own int
	switch b.Kind {
	case Text:
		own = len(b.Text)
	case JSON:
		if own = len(b.JSON); !json.Valid(b.JSON) {
			err = errors.New("its value is not JSON")
		}
	case KV:
		own, err = len(b.Namespace), checkName("namespace id", b.Namespace)
	case R2:
		own, err = len(b.Bucket), checkName("bucket name", b.Bucket)
	default:
		return fmt.Errorf("bindings of type %.70q are not supported", b.Kind)
	}
	switch {
	case own != b.valueBytes():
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
