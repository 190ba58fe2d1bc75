package scenario

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/bench/internal/workload"
)

// fewKeys is the size of bucket that the others are compared with.
const fewKeys = 2000

// listing times the same pages in a small bucket, once it has grown, and once it
// is small again. The keys that go lie evenly between those that stay, so every
// step of a page has them to get past.
func (r *run) listing(ctx context.Context) error {
	few := slices.DeleteFunc(slices.Clone(r.numbers), func(n int) bool { return n >= fewKeys })
	rest := slices.DeleteFunc(slices.Clone(r.numbers), func(n int) bool { return n < fewKeys })
	pages := []struct {
		name string
		workload.Page
		first time.Duration
	}{
		{name: "1,000 keys", Page: workload.Page{After: "025/"}},
		{name: "100 folders", Page: workload.Page{Delimiter: "/"}},
	}
	for _, stage := range []struct {
		name          string
		change        func(context.Context, []int) error
		changed, held []int
	}{
		{"small", r.stock.Put, few, few},
		{"grown", r.stock.Put, rest, r.numbers},
		{"after the delete", r.stock.Delete, rest, few},
	} {
		if err := stage.change(ctx, stage.changed); err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
		for i := range pages {
			page := &pages[i]
			name := stage.name + ", a page of " + page.name
			took, err := r.stock.TimePage(ctx, page.Page, stage.held)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if r.note(name, took.Seconds()*1000, "ms"); page.first == 0 {
				page.first = took
			} else {
				r.note(name, took.Seconds()/page.first.Seconds(), "times the small bucket's")
			}
		}
	}
	return nil
}
