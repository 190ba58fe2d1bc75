package workload

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	pageEntries = 1000 // S3's default

	// In one round a page is asked for so many times, or for so long.
	pageRequests = 20
	pageTime     = time.Second
)

// Page selects a page of a listing.
type Page struct{ After, Delimiter string }

// CheckPage fails unless the page is right for a bucket that holds just these numbers.
func (s *Stock) CheckPage(ctx context.Context, page Page, numbers []int) error {
	got, err := s.bucket.Page(ctx, page.After, page.Delimiter)
	if err != nil {
		return err
	}
	slices.Sort(got)
	if want := s.entries(page, numbers); !slices.Equal(got, want) {
		return fmt.Errorf("the page has %d entries that are not the %d expected", len(got), len(want))
	}
	return nil
}

// TimePage returns the median time of a page in one short round over one connection.
func (s *Stock) TimePage(ctx context.Context, page Page) (time.Duration, error) {
	query := url.Values{"list-type": {"2"}, "start-after": {page.After}, "delimiter": {page.Delimiter}}
	request, err := signerFor(s.on).List(ctx, s.bucket.Path("")+"?"+query.Encode())
	if err != nil {
		return 0, err
	}
	round, err := drive(ctx, s.on.URL, 1, plan{requests: slices.Repeat([]wire.Request{request}, pageRequests)}, pageTime)
	return round.P50, err
}

func (s *Stock) entries(page Page, numbers []int) (entries []string) {
	for _, n := range numbers {
		key := s.key(n)
		if page.Delimiter != "" {
			key = strings.SplitAfter(key, page.Delimiter)[0]
		}
		if key > page.After {
			entries = append(entries, key)
		}
	}
	slices.Sort(entries)
	entries = slices.Compact(entries)
	return entries[:min(len(entries), pageEntries)]
}
