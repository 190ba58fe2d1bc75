package main

import (
	"strings"
	"testing"

	"github.com/ledgestore/ledge/bench/internal/scenario"
	"github.com/ledgestore/ledge/bench/internal/target"
)

// The scenarios check every answer themselves.
func TestDurableObjectsAreMeasured(t *testing.T) {
	server, err := target.StartLocal(t.Context(), "us-east-1")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	for name, stage := range map[string]string{
		"counter": "increments", "wake": "wake with 2 MiB", "sockets": "40 idle sockets",
		"sleepers": "40 objects, restarted", "flood": "PUTs beside the flood",
	} {
		t.Run(name, func(t *testing.T) {
			s, err := scenario.Select(name, 40)
			if err != nil {
				t.Fatal(err)
			}
			var progress strings.Builder
			if _, err := s.Run(t.Context(), server, &progress); err != nil || !strings.Contains(progress.String(), stage) {
				t.Errorf("want %q, got %v after:\n%s", stage, err, &progress)
			}
		})
	}
}
