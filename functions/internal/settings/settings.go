// Package settings describes what a version of a script is given beside its
// code. The JSON of these types is both the admin API's and the disk format.
package settings

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// MaxEnvBytes bounds the names and values of bindings. Even at six bytes of JSON each, one record holds them.
const MaxEnvBytes = 128 << 10

const (
	maxBindings = 256     // vars included
	maxFlags    = 128     // Cloudflare has about as many
	maxVarBytes = 5 << 10 // as on Cloudflare
	maxName     = 255     // of a binding, a flag or what is bound
)

// Settings are fixed for the life of a version.
type Settings struct {
	// CPUMillis is the CPU time that a request may use. Zero means one second.
	CPUMillis int `json:"cpu_ms,omitempty"`

	CompatibilityDate  string   `json:"compatibility_date,omitempty"` // YYYY-MM-DD
	CompatibilityFlags []string `json:"compatibility_flags,omitempty"`

	// Bindings are the properties of env, in order.
	Bindings []Binding `json:"bindings,omitempty"`
}

// CPU returns the CPU time that a request may use.
func (s Settings) CPU() time.Duration {
	return cmp.Or(time.Duration(s.CPUMillis)*time.Millisecond, limits.DefaultCPU)
}

// Binding returns the binding called name, if there is one.
func (s Settings) Binding(name string) (Binding, bool) {
	if i := slices.IndexFunc(s.Bindings, func(b Binding) bool { return b.Name == name }); i >= 0 {
		return s.Bindings[i], true
	}
	return Binding{}, false
}

// Check reports the first setting that is malformed or past its limit.
func (s Settings) Check() error {
	if most := int(limits.MaxCPU.Milliseconds()); s.CPUMillis < 0 || s.CPUMillis > most {
		return fmt.Errorf("the CPU limit must be from 1 to %d ms, not %d", most, s.CPUMillis)
	}
	return cmp.Or(s.checkCompatibility(), s.checkBindings())
}

func (s Settings) checkCompatibility() error {
	if _, err := time.Parse(time.DateOnly, s.CompatibilityDate); err != nil && s.CompatibilityDate != "" {
		return fmt.Errorf("the compatibility date %.40q is not a date such as 2026-07-01", s.CompatibilityDate)
	}
	if len(s.CompatibilityFlags) > maxFlags {
		return fmt.Errorf("there are %d compatibility flags; the limit is %d", len(s.CompatibilityFlags), maxFlags)
	}
	for _, flag := range s.CompatibilityFlags {
		if err := checkName("compatibility flag", flag); err != nil {
			return err
		}
	}
	return nil
}

func (s Settings) checkBindings() error {
	if len(s.Bindings) > maxBindings {
		return fmt.Errorf("there are %d vars and bindings; the limit is %d", len(s.Bindings), maxBindings)
	}
	seen, total := map[string]bool{}, 0
	for _, b := range s.Bindings {
		if err := b.check(); err != nil {
			return fmt.Errorf("binding %.70q: %w", b.Name, err)
		}
		if seen[b.Name] {
			return fmt.Errorf("two vars or bindings are named %q", b.Name)
		}
		seen[b.Name] = true
		total += len(b.Name) + b.valueBytes()
	}
	if total > MaxEnvBytes {
		return fmt.Errorf("the vars and bindings come to %d bytes; the limit is %d KiB", total, MaxEnvBytes>>10)
	}
	return nil
}
