package nearcache

import (
	"errors"
	"io"
	"testing"

	"github.com/maypok86/otter/v2"
)

func TestPagesStayWithinTheCapacityAndFailuresAreNotKept(t *testing.T) {
	c := &Cache{capacity: 64 << 10}
	c.empty()
	if _, err := c.Page(t.Context(), Place{}, func() ([]byte, error) { return nil, io.ErrClosedPipe }); !errors.Is(err, io.ErrClosedPipe) {
		t.Fatalf("a failed fetch gave %v", err)
	}
	for segment := range uint64(1000) {
		page, err := c.Page(t.Context(), Place{Segment: segment}, func() ([]byte, error) { return make([]byte, 4096), nil })
		if err != nil || len(page) != 4096 {
			t.Fatalf("segment %d: %d bytes, %v", segment, len(page), err)
		}
	}
	pages, held := (*c.pages.Load()).(*otter.Cache[Place, []byte]), 0
	pages.CleanUp()
	for page := range pages.Values() {
		held += len(page)
	}
	if held == 0 || held > 64<<10 {
		t.Errorf("a cache of 64 KiB holds %d bytes", held)
	}
}
