package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/bench/internal/scenario"
)

func TestScaleMeasuresEachStageAcrossRestarts(t *testing.T) {
	jsonPath := filepath.Join(t.TempDir(), "figures.json")
	if err := run(t.Context(), []string{"-scenario", "scale", "-objects", "500", "-json", jsonPath}, io.Discard, io.Discard); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(jsonPath)
	if err != nil {
		t.Fatal(err)
	}
	var figures scenario.Figures
	if err := json.Unmarshal(text, &figures); err != nil || len(figures) != 15 {
		t.Fatalf("want three figures for each of five stages, got %s (%v)", text, err)
	}
	for _, f := range figures {
		if f.Value <= 0 {
			t.Errorf("nothing was measured: %+v", f)
		}
	}
}

func TestScriptsAreMeasuredUnusedColdIdleAndStreaming(t *testing.T) {
	var table strings.Builder
	if err := run(t.Context(), []string{"-scenario", "scripts", "-objects", "2"}, &table, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, stage := range []string{"2 unused scripts", "cold start", "idle runner", "2 MiB through a TransformStream"} {
		if !strings.Contains(table.String(), stage) {
			t.Errorf("no %q in:\n%s", stage, &table)
		}
	}
}
