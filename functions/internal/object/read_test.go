package object

import (
	"testing"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

func TestAScanInEitherDirectionTakesFewReads(t *testing.T) {
	const pages = 10_000
	for name, page := range map[string]func(i uint32) uint32{
		"forwards":  func(i uint32) uint32 { return i },
		"backwards": func(i uint32) uint32 { return pages - 1 - i },
	} {
		var run wire.PageRun
		holds := func(number uint32) bool { return run.First <= number && number < run.First+run.Count }
		reads := 0
		for i := range uint32(pages) {
			if number := page(i); !holds(number) {
				reads++
				if run = runAround(number, run); !holds(number) || run.Count > wire.FramePages {
					t.Fatalf("%s: read %+v for page %d", name, run, number)
				}
			}
		}
		if reads > pages/wire.FramePages+10 {
			t.Errorf("%s: %d reads", name, reads)
		}
	}
}
