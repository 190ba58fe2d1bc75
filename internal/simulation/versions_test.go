package simulation

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
)

// The model numbers a key's versions from the newest, which is 0, so that it can
// name one whose id was never returned.

func (s state) versions(key name) (newestFirst []fact) {
	for key.number = 0; ; key.number++ {
		f, exists := s[key]
		if !exists {
			return newestFirst
		}
		newestFirst = append(newestFirst, f)
	}
}

func (s state) setVersions(key name, newestFirst []fact) {
	for key.number = range len(s.versions(key)) {
		delete(s, key)
	}
	for i, f := range newestFirst {
		key.number = i
		s[key] = f
	}
}

// push is what a write does to the versions of a key.
func (s state) push(key name, f fact) {
	versions, versioning := s.versions(key), s.bucketOf(key).versioning
	if f.null = versioning != blobstore.VersioningEnabled; f.null {
		versions = slices.DeleteFunc(versions, func(old fact) bool { return old.null })
	}
	if !f.marker || versioning != blobstore.Unversioned {
		versions = slices.Insert(versions, 0, f)
	}
	s.setVersions(key, versions)
}

func (s state) bucketOf(n name) fact { return s[name{kind: bucketKind, bucket: n.bucket}] }

// eachVersion visits those of the keys under a prefix, in the order listed.
func (w *world) eachVersion(b *blobstore.Bucket, prefix string, visit func(name, blobstore.ListedVersion) error) error {
	n, afterVersion := name{kind: objectKind, bucket: b.Name}, ""
	for opts := (blobstore.ListOptions{Prefix: prefix, Limit: pageSize}); ; {
		page, err := w.blobs.ListVersions(w.ctx, b, opts, afterVersion)
		if err != nil {
			return err
		}
		for _, v := range page.Versions {
			if n.number++; v.Key != n.key {
				n.key, n.number = v.Key, 0
			}
			if err := visit(n, v); err != nil {
				return err
			}
		}
		if opts.After, afterVersion = page.Next, page.NextVersion; !page.Truncated {
			return nil
		}
	}
}

// withVersion runs fn on some version or delete marker, with its id.
func (w *world) withVersion(fn func(b *blobstore.Bucket, n name, id string) error) error {
	return w.with(objectKind, func(b *blobstore.Bucket, n name) error {
		var id string
		err := w.eachVersion(b, n.key, func(listed name, v blobstore.ListedVersion) error {
			if listed == n {
				id = v.Version
			}
			return nil
		})
		if err != nil {
			return err
		}
		if id == "" {
			return fmt.Errorf("%w: %v is not listed", errWrong, n)
		}
		return fn(b, n, id)
	})
}

// withBody is withVersion for one that is no delete marker.
func (w *world) withBody(fn func(b *blobstore.Bucket, n name, id string) error) error {
	return w.withVersion(func(b *blobstore.Bucket, n name, id string) error {
		if w.now[n].marker {
			return nil
		}
		return fn(b, n, id)
	})
}

func (w *world) deleteVersion() error {
	return w.withVersion(func(b *blobstore.Bucket, n name, id string) error {
		f, opts := w.now[n], blobstore.DeleteOptions{Version: id, BypassGovernance: w.oneIn(2)}
		_, err := w.blobs.DeleteVersion(w.ctx, b, n.key, opts)
		if !f.held && (!f.retained || opts.BypassGovernance) {
			return w.commit(err, func(s state) { s.setVersions(n, slices.Delete(s.versions(n), n.number, n.number+1)) })
		}
		if err == nil {
			return fmt.Errorf("%w: %v was deleted, though it is locked: %+v", errWrong, n, f)
		}
		if errors.Is(err, blobstore.ErrLocked) {
			return nil
		}
		return w.excuse(err)
	})
}

// toggleHold puts a legal hold on a version, or lifts it.
func (w *world) toggleHold() error {
	return w.withBody(func(b *blobstore.Bucket, n name, id string) error {
		if b.Config.Lock == nil {
			return nil
		}
		f, hold := w.now[n], blobstore.HoldOff
		if f.held = !f.held; f.held {
			hold = blobstore.HoldOn
		}
		return w.amend(b, n, id, f, func(a *blobstore.Attributes) { a.LegalHold = hold })
	})
}

// releaseAndDelete, repeated, gets rid of every version, whatever locks it.
func (w *world) releaseAndDelete() error {
	if err := w.toggleHold(); err != nil {
		return err
	}
	return w.deleteVersion()
}

func (w *world) amend(b *blobstore.Bucket, n name, id string, result fact, edit func(*blobstore.Attributes)) error {
	_, err := w.blobs.Amend(w.ctx, b, n.key, blobstore.AmendOptions{Version: id}, func(o *blobstore.Object) (blobstore.Attributes, error) {
		attributes := o.Attributes
		edit(&attributes)
		return attributes, nil
	})
	return w.commit(err, func(s state) { s[n] = result })
}

func (w *world) observeVersions(b *blobstore.Bucket, found state) error {
	return w.eachVersion(b, "", func(n name, v blobstore.ListedVersion) (err error) {
		if v.Latest != (n.number == 0) {
			return fmt.Errorf("%w: %v is listed with Latest %t", errWrong, n, v.Latest)
		}
		if v.DeleteMarker {
			found[n] = fact{marker: true, null: v.Version == blobstore.NullVersion}
		} else if found[n], err = w.read(b, n.key, v.Version, v.Cipher); err != nil {
			return fmt.Errorf("read %v: %w", n, err)
		}
		return nil
	})
}
