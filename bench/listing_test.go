package main

import (
	"io"
	"strings"
	"testing"
)

func TestListingComparesTwoPagesAtTwoLaterStages(t *testing.T) {
	var table strings.Builder
	if err := run(t.Context(), []string{"-scenario", "listing", "-objects", "2500"}, &table, io.Discard); err != nil {
		t.Fatal(err)
	}
	if text := table.String(); strings.Count(text, " ms\n") != 4 || strings.Count(text, "times the small") != 4 {
		t.Errorf("want four times and four ratios, got:\n%s", text)
	}
}
