package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/workload"
)

const (
	fewKeys    = 2000 // in the store that the other is compared with
	pageRounds = 15
)

// listing times the same pages once a bucket has grown, and once it is small
// again, against a second store that stays small. The keys that go lie evenly
// between those that stay, so every step of a page has them to get past.
func (r *run) listing(ctx context.Context) (err error) {
	few := slices.DeleteFunc(slices.Clone(r.numbers), func(n int) bool { return n >= fewKeys })
	rest := slices.DeleteFunc(slices.Clone(r.numbers), func(n int) bool { return n < fewKeys })

	other, err := target.StartLocal(ctx, r.server.Region)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, other.Close()) }()
	small, err := workload.NewStock(ctx, &other.Target, r.objectBytes, r.connections, r.folders)
	if err != nil {
		return err
	}
	if err := errors.Join(small.Put(ctx, few), r.stock.Put(ctx, r.numbers)); err != nil {
		return fmt.Errorf("load: %w", err)
	}
	if err := r.comparePages(ctx, "grown", small, r.numbers); err != nil {
		return err
	}
	if err := r.stock.Delete(ctx, rest); err != nil {
		return fmt.Errorf("delete: %w", err)
	}
	return r.comparePages(ctx, "after the delete", small, few)
}

func (r *run) comparePages(ctx context.Context, stage string, small *workload.Stock, held []int) error {
	for _, page := range []struct {
		name string
		workload.Page
	}{
		{"1,000 keys", workload.Page{After: "025/"}},
		{"100 folders", workload.Page{Delimiter: "/"}},
	} {
		name := stage + ", a page of " + page.name
		if err := r.stock.CheckPage(ctx, page.Page, held); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		times, err := timeInTurns(ctx, page.Page, r.stock, small)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		r.note(name, times[0].Seconds()*1000, "ms")
		r.note(name, times[0].Seconds()/times[1].Seconds(), "times the small store's")
	}
	return nil
}

// timeInTurns returns each stock's median. Taking turns cancels the machine's drift.
func timeInTurns(ctx context.Context, page workload.Page, stocks ...*workload.Stock) (medians []time.Duration, err error) {
	rounds := make([][]time.Duration, len(stocks))
	for range pageRounds {
		for i, stock := range stocks {
			took, err := stock.TimePage(ctx, page)
			if err != nil {
				return nil, err
			}
			rounds[i] = append(rounds[i], took)
		}
	}
	for _, times := range rounds {
		slices.Sort(times)
		medians = append(medians, times[len(times)/2])
	}
	return medians, nil
}
