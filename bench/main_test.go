package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/bench/internal/report"
	"github.com/ledgestore/ledge/bench/internal/target"
)

// TestMain builds ledge once, as linking takes longer than any of the tests.
func TestMain(m *testing.M) {
	if os.Getenv(target.BinaryVariable) == "" {
		dir, err := os.MkdirTemp("", "ledge-bench-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir) //nolint:errcheck // it is only scratch
		binary := filepath.Join(dir, "ledge")
		if err := errors.Join(target.Build(context.Background(), binary), os.Setenv(target.BinaryVariable, binary)); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func TestMeasuresALedgeOfItsOwnAndLeavesNothing(t *testing.T) {
	scratch, jsonPath := t.TempDir(), filepath.Join(t.TempDir(), "results.json")
	t.Setenv("TMPDIR", scratch)
	var table strings.Builder
	args := []string{"-alone", "-workloads", "put-4k,get-4k,head,delete", "-rounds", "2", "-duration", "50ms", "-round-mib", "1", "-json", jsonPath}
	if err := run(t.Context(), args, &table, io.Discard); err != nil {
		t.Fatal(err)
	}

	text, err := os.ReadFile(jsonPath)
	if err != nil {
		t.Fatal(err)
	}
	var got report.Report
	if err := json.Unmarshal(text, &got); err != nil || len(got.Results) != 4 {
		t.Fatalf("want four results, got %s (%v)", text, err)
	}
	for _, r := range got.Results {
		if r.Target != "ledge" || len(r.Rates) != 2 || r.Rate <= 0 || r.P99 < r.P50 || !strings.Contains(table.String(), r.Workload) {
			t.Errorf("result %+v, table:\n%s", r, &table)
		}
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v (%v)", left, err)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"-workloads put-4k,nope":       `no workload is named "nope"`,
		"-rounds 0":                    "-rounds must be",
		"-duration 1h":                 "-duration must be",
		"-round-mib 0":                 "-round-mib must be",
		"-scenario nope":               `no scenario is named "nope"`,
		"-scenario listing -objects 5": "at least 2000",
		"-objects 5":                   "needs -scenario",
		"-scenario space -endpoint a=http://k:s@s3.test": "takes no -endpoint",
		"put-4k": "not flags",
		"-ledge -endpoint ledge=http://k:s@s3.test": "two endpoints are named ledge",
	} {
		if _, err := parseFlags(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
