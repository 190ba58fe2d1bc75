package expiry

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/lifecycle"
)

// errSpared stops a delete whose grounds have gone since the listing.
var errSpared = errors.New("the version is no longer due")

// verdict says when a version expires under some rules.
type verdict func(*lifecycle.Config, lifecycle.Subject) lifecycle.Due

// trail follows the versions of one key, from the newest down.
type trail struct {
	sweeper *Sweeper
	bucket  *blobstore.Bucket
	key     string

	// newer is the nearest versions above that remain, newest first: as many as
	// any rule counts.
	newer []*blobstore.Object
}

// follow deals with the key's next versions, which may be its last.
func (t *trail) follow(ctx context.Context, versions []blobstore.ListedVersion, last bool) error {
	for _, v := range versions {
		var gone bool
		var err error
		switch {
		case v.Latest && v.DeleteMarker:
			t.newer = nil
		case v.Latest:
			// With versioning it stays, beneath a new delete marker.
			t.newer = nil
			_, err = t.expire(ctx, v.Object, "", (*lifecycle.Config).Current, nil)
		case len(t.newer) > 0:
			gone, err = t.expire(ctx, v.Object, v.Version, t.noncurrent, t.newer)
		}
		if err != nil {
			return err
		}
		if !gone {
			t.newer = append(t.newer[max(0, len(t.newer)-lifecycle.MaxKept):], v.Object)
		}
	}
	if !last || len(t.newer) != 1 || !t.newer[0].DeleteMarker {
		return nil
	}
	// Versions are only added on top, so a marker that hides none never will.
	_, err := t.expire(ctx, t.newer[0], t.newer[0].Version, (*lifecycle.Config).Marker, nil)
	return err
}

func (t *trail) noncurrent(rules *lifecycle.Config, s lifecycle.Subject) lifecycle.Due {
	return rules.Noncurrent(s, t.newer[len(t.newer)-1].Modified, len(t.newer))
}

// expire deletes version, which was listed as o, if it is due. The versions in
// newer are those that the verdict rests on.
func (t *trail) expire(ctx context.Context, o *blobstore.Object, version string, judge verdict, newer []*blobstore.Object) (deleted bool, err error) {
	s := t.sweeper
	if !judge(t.bucket.Config.Lifecycle, Subject(o)).Reached(s.blobs.Now()) {
		return false, nil
	}
	// The delete commits only if the bucket and the key's history are as they
	// were before this ran, so all that it reads still holds then.
	stillDue := func(target *blobstore.Object) error {
		b, err := s.fresh(ctx, t.bucket)
		if err != nil {
			return err
		}
		if target == nil || target.Version != o.Version || !target.Modified.Equal(o.Modified) {
			return errSpared
		}
		due := judge(b.Config.Lifecycle, Subject(target))
		if !due.Reached(s.blobs.Now()) {
			return errSpared
		}
		return t.confirm(ctx, b, newer[max(0, len(newer)-due.Rule.Kept-1):])
	}
	_, err = s.blobs.DeleteVersion(ctx, t.bucket, t.key, blobstore.DeleteOptions{Version: version, If: stillDue, Expired: true})
	if errors.Is(err, errSpared) || errors.Is(err, blobstore.ErrLocked) {
		return false, nil
	}
	return err == nil, s.unlessLocal(t.bucket, t.key, err)
}

// confirm fails unless the versions still exist. Deleting them is how a user
// brings an older one back.
func (t *trail) confirm(ctx context.Context, b *blobstore.Bucket, versions []*blobstore.Object) error {
	for _, listed := range versions {
		o, err := t.sweeper.blobs.StatVersion(ctx, b, t.key, listed.Version)
		if marker, ok := errors.AsType[*blobstore.MarkerError](err); ok {
			o, err = &blobstore.Object{Modified: marker.Modified}, nil
		}
		if errors.Is(err, blobstore.ErrNoObject) || err == nil && !o.Modified.Equal(listed.Modified) {
			return errSpared
		}
		if err != nil {
			return err
		}
	}
	return nil
}
