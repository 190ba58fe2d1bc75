package blobstore

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// MaxLostListed bounds the list in a ScrubReport.
const MaxLostListed = 100_000

// Lost names something whose bytes cannot all be read.
type Lost struct {
	Bucket, Key string
	Version     string // set if it is not the current one
	Upload      string // set if it is an unfinished upload
	Namespace   string // in place of Bucket, the title of the namespace if it is a KV value
	Script      string // in place of Bucket, if it is a static asset; a manifest has no Key
}

// nameLost finds what refers to the lost blobs. Nothing points from a blob back
// to its objects, so it reads them all; it is a rare need.
func (s *Store) nameLost(ctx context.Context, lost map[blob.ID]bool, report *ScrubReport) error {
	if len(lost) == 0 {
		return nil
	}
	add := func(l Lost) {
		if report.LostCount++; len(report.Lost) < MaxLostListed {
			report.Lost = append(report.Lost, l)
		}
	}
	buckets, err := s.Buckets(ctx)
	for i := 0; i < len(buckets) && err == nil; i++ {
		if err = s.lostObjects(ctx, buckets[i], lost, add); err == nil {
			err = s.lostUploads(ctx, buckets[i], lost, add)
		}
	}
	if err == nil {
		err = s.lostAssets(ctx, lost, add)
	}
	if err != nil {
		return err
	}
	return namespace.EachBlob(ctx, s.meta, s.now().Unix(), func(ns *namespace.Namespace, key string, id uint64) {
		if lost[blob.ID(id)] {
			add(Lost{Namespace: ns.Title, Key: key})
		}
	})
}

func (s *Store) lostObjects(ctx context.Context, b *Bucket, lost map[blob.ID]bool, add func(Lost)) error {
	damaged := func(key string, _ error) { add(Lost{Bucket: b.Name, Key: key}) }
	for page := (&VersionListing{Truncated: true}); page.Truncated; {
		var err error
		if page, err = s.ListVersions(ctx, b, ListOptions{After: page.Next, Limit: MaxPageSize, Damaged: damaged}, page.NextVersion); err != nil {
			return err
		}
		for _, o := range page.Versions {
			hit := lost[o.blob]
			if !hit && o.Parts > 0 {
				hit, err = s.blobs.Includes(ctx, o.blob, lost)
			}
			if hit {
				l := Lost{Bucket: b.Name, Key: o.Key}
				if !o.Latest {
					l.Version = o.Version
				}
				add(l)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) lostUploads(ctx context.Context, b *Bucket, lost map[blob.ID]bool, add func(Lost)) error {
	return s.meta.Each(ctx, uploadPrefix(b, ""), func(entry kvstore.Entry) error {
		u, err := decodeUpload(unescapedKey([]byte(entry.Key)), entry)
		if err != nil {
			return err
		}
		set, err := s.loadParts(ctx, u)
		if slices.ContainsFunc(set.parts, func(p Part) bool { return lost[p.blob] }) {
			add(Lost{Bucket: b.Name, Key: u.Key, Upload: u.ID})
		}
		if errors.Is(err, ErrNoUpload) {
			return nil
		}
		return err
	})
}

// lostAssets reads the records of a layer above, as docs/format.md gives them.
func (s *Store) lostAssets(ctx context.Context, lost map[blob.ID]bool, add func(Lost)) error {
	return s.meta.Each(ctx, keyspace.Asset, func(entry kvstore.Entry) error {
		script, _, namesBlob := strings.Cut(entry.Key[len(keyspace.Asset)+1:], "/")
		if !namesBlob {
			return nil
		}
		var asset struct {
			Blob blob.ID
			Path string
		}
		err := json.Unmarshal(entry.Value, &asset)
		if lost[asset.Blob] {
			add(Lost{Script: script, Key: asset.Path})
		}
		return err
	})
}
