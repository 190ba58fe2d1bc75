package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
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
