package tail

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/invoke"
)

const (
	maxFilters = 16
	maxChoices = 64 // in one list
)

// Filters choose traces. One must pass them all.
type Filters []adminapi.TailFilter

// NewFilters checks what a client asks for. Among addresses, "self" is its own.
func NewFilters(asked []adminapi.TailFilter, self netip.Addr) (Filters, error) {
	if len(asked) > maxFilters {
		return nil, fmt.Errorf("a tail has at most %d filters", maxFilters)
	}
	for _, f := range asked {
		if max(len(f.Outcomes), len(f.Methods), len(f.Clients)) > maxChoices {
			return nil, fmt.Errorf("a filter lists at most %d values", maxChoices)
		}
		if f.SamplingRate < 0 || f.SamplingRate > 1 {
			return nil, errors.New("the sampling rate must be from 0 to 1")
		}
		for i, client := range f.Clients {
			address, err := netip.ParseAddr(client)
			if client == "self" {
				address = self
			} else if err != nil {
				return nil, fmt.Errorf(`the client %.60q must be an IP address, or "self"`, client)
			}
			f.Clients[i] = address.Unmap().String()
		}
	}
	return asked, nil
}

func (all Filters) pass(t *invoke.Trace) bool {
	var r invoke.TraceRequest
	if t.Event.Request != nil {
		r = *t.Event.Request
	}
	for _, f := range all {
		if !among(f.Outcomes, string(t.Outcome)) || !among(f.Methods, r.Method) || !among(f.Clients, r.Client) ||
			f.Version != "" && f.Version != t.Version.ID ||
			f.Header != nil && !hasHeader(r.Headers, f.Header) ||
			f.Text != "" && !mentions(t, f.Text) ||
			f.SamplingRate != 0 && rand.Float64() >= f.SamplingRate {
			return false
		}
	}
	return true
}

func among(choices []string, value string) bool {
	return len(choices) == 0 || slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) })
}

func hasHeader(headers map[string]string, want *adminapi.TailHeader) bool {
	value, ok := headers[strings.ToLower(want.Name)]
	return ok && strings.Contains(value, want.Text)
}

func mentions(t *invoke.Trace, text string) bool {
	return slices.ContainsFunc(t.Logs, func(l invoke.TraceLog) bool { return strings.Contains(l.Text(), text) }) ||
		slices.ContainsFunc(t.Exceptions, func(e invoke.Exception) bool { return strings.Contains(e.Message, text) })
}
