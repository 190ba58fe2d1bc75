package main

import (
	"io"
	"strings"
	"testing"
)

func TestKVIsReadBothWays(t *testing.T) {
	var table strings.Builder
	if err := run(t.Context(), []string{"-scenario", "kv", "-objects", "10"}, &table, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, stage := range []string{"KV read over HTTP", "KV read from a script"} {
		if strings.Count(table.String(), stage) != 2 {
			t.Errorf("want two percentiles of %q in:\n%s", stage, &table)
		}
	}
}

func TestMeteringIsAShareOfAProfile(t *testing.T) {
	var table strings.Builder
	if err := run(t.Context(), []string{"-scenario", "metering", "-objects", "100"}, &table, io.Discard); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(table.String(), "% of the server's processor time") {
		t.Errorf("no share in:\n%s", &table)
	}
}
