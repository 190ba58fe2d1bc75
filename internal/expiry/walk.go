package expiry

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/blobstore"
)

// walk applies the rules to the keys behind after, for about one turn. It stops
// only between two keys, since a version is judged by those above it.
func (s *Sweeper) walk(ctx context.Context, b *blobstore.Bucket, after string) (last string, done bool, err error) {
	pages := 0
	for _, prefix := range b.Config.Lifecycle.Prefixes() {
		var open *trail // of a key that goes on in the next page
		for afterVersion, more := "", true; more; {
			page, err := s.blobs.ListVersions(ctx, b, s.listing(b, prefix, after), afterVersion)
			if err != nil {
				return "", false, err
			}
			versions, ahead := cut(page)
			if len(versions) == 0 {
				break
			}
			if open, err = s.visit(ctx, b, open, versions, ahead); err != nil {
				return "", false, err
			}
			if err := s.rest(ctx, len(versions)); err != nil {
				return "", false, err
			}
			end := versions[len(versions)-1]
			after, afterVersion, more, pages = end.Key, "", page.Truncated, pages+1
			if open != nil {
				afterVersion = end.Version
			} else if pages >= turnPages {
				return after, false, nil
			}
		}
	}
	return "", true, nil
}

// cut returns the versions of a page to deal with now, and the key of the one
// that follows them, or "". It cuts between two keys where it can, and never
// inside a key behind the null version: that can move, so it marks no place.
func cut(page *blobstore.VersionListing) (versions []blobstore.ListedVersion, ahead string) {
	if !page.Truncated {
		return page.Versions, ""
	}
	all, n := page.Versions, len(page.Versions)-1
	if all[0].Key != all[n].Key {
		for all[n-1].Key == all[n].Key {
			n--
		}
	} else if all[n-1].Version == blobstore.NullVersion {
		n--
	}
	return all[:n], all[n].Key
}

// visit deals with each key's versions in order, and with several keys at once.
// It returns the trail of the last key if more of that is ahead.
func (s *Sweeper) visit(ctx context.Context, b *blobstore.Bucket, open *trail, versions []blobstore.ListedVersion, ahead string) (*trail, error) {
	var group errgroup.Group
	group.SetLimit(maxDeletes)
	var unfinished *trail
	for len(versions) > 0 {
		key, n := versions[0].Key, 1
		for n < len(versions) && versions[n].Key == key {
			n++
		}
		t, run := open, versions[:n]
		if t == nil || t.key != key {
			t = &trail{sweeper: s, bucket: b, key: key}
		}
		if versions = versions[n:]; key == ahead {
			unfinished = t
		}
		group.Go(func() error { return t.follow(ctx, run, key != ahead) })
	}
	return unfinished, group.Wait()
}
