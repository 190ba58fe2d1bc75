package blobstore

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// rollUp is a listing done the slow way.
func rollUp(sorted []string, opts ListOptions) (entries []string) {
	for _, key := range sorted {
		rest, ok := strings.CutPrefix(key, opts.Prefix)
		if folder, _, cut := strings.Cut(rest, opts.Delimiter); cut && opts.Delimiter != "" {
			key = opts.Prefix + folder + opts.Delimiter
		}
		if ok && key > opts.After {
			entries = append(entries, key)
		}
	}
	return entries
}

func TestPagedListingsMatchTheSlowWay(t *testing.T) {
	f, ctx := newFixture(t, 1), t.Context()
	random := rand.New(rand.NewPCG(1, 2))
	word := func(longest int) (s string) {
		for range random.IntN(longest + 1) {
			s += []string{"a", "b", "/", "-", "\x00", "é"}[random.IntN(6)]
		}
		return s
	}
	var keys []string
	for range 150 {
		key := "k" + word(4)
		f.must(f.put(key, nil))
		f.upload(key)
		keys = append(keys, key)
	}
	slices.Sort(keys)

	for range 300 {
		opts := ListOptions{Prefix: "k" + word(1), Delimiter: word(2), After: "k" + word(2), Limit: 1 + random.IntN(9)}
		var objects, uploads []string
		for page, more := opts, true; more; {
			l, err := f.List(ctx, f.bucket, page)
			f.must(err)
			for _, o := range l.Objects {
				objects = append(objects, o.Key)
			}
			objects, page.After, more = append(objects, l.Prefixes...), l.Next, l.Truncated
		}
		for page, afterID, more := opts, "", true; more; {
			l, err := f.ListUploads(ctx, f.bucket, page, afterID)
			f.must(err)
			for _, u := range l.Uploads {
				uploads = append(uploads, u.Key)
			}
			uploads, page.After, afterID, more = append(uploads, l.Prefixes...), l.Next, l.NextID, l.Truncated
		}
		slices.Sort(objects)
		slices.Sort(uploads)
		all := rollUp(keys, opts)
		// A key may have several uploads, but a prefix is given once.
		wantUploads := slices.CompactFunc(slices.Clone(all), func(a, b string) bool {
			return a == b && opts.Delimiter != "" && strings.Contains(a[len(opts.Prefix):], opts.Delimiter)
		})
		if want := slices.Compact(all); !slices.Equal(objects, want) || !slices.Equal(uploads, wantUploads) {
			t.Fatalf("%#v:\nobjects %q\n   want %q\nuploads %q\n   want %q", opts, objects, want, uploads, wantUploads)
		}
	}
}
