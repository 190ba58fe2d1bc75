package blobstore

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// MaxLostListed bounds each list in a ScrubReport.
const MaxLostListed = 100_000

// Lost names something whose bytes cannot all be read.
type Lost struct {
	Bucket, Key string
	Version     string // set if it is not the current one
	Upload      string // set if it is an unfinished upload
	Namespace   string // in place of Bucket, the title of the namespace if it is a KV value
	Script      string // in place of Bucket, if it is a static asset; a manifest has no Key
}

// add lists l under its fate, unless it can be read.
func (r *ScrubReport) add(fate blob.Fate, l Lost) {
	count, list := &r.LostCount, &r.Lost
	switch fate {
	case blob.Readable:
		return
	case blob.Unavailable:
		count, list = &r.UnavailableCount, &r.Unavailable
	case blob.Lost:
	}
	if *count++; len(*list) < MaxLostListed {
		*list = append(*list, l)
	}
}

// nameLost finds what refers to the unread blobs. Nothing points from a blob back
// to its objects, so it reads them all; it is a rare need.
func (s *Store) nameLost(ctx context.Context, unread blob.Fates, report *ScrubReport) error {
	if len(unread) == 0 {
		return nil
	}
	buckets, err := s.Buckets(ctx)
	for i := 0; i < len(buckets) && err == nil; i++ {
		if err = s.lostObjects(ctx, buckets[i], unread, report); err == nil {
			err = s.lostUploads(ctx, buckets[i], unread, report)
		}
	}
	if err == nil {
		err = s.lostAssets(ctx, unread, report)
	}
	if err != nil {
		return err
	}
	return namespace.EachBlob(ctx, s.meta, s.now().Unix(), func(ns *namespace.Namespace, key string, id uint64) {
		report.add(unread[blob.ID(id)], Lost{Namespace: ns.Title, Key: key})
	})
}

func (s *Store) lostObjects(ctx context.Context, b *Bucket, unread blob.Fates, report *ScrubReport) error {
	damaged := func(key string, _ error) { report.add(blob.Lost, Lost{Bucket: b.Name, Key: key}) }
	for page := (&VersionListing{Truncated: true}); page.Truncated; {
		var err error
		if page, err = s.ListVersions(ctx, b, ListOptions{After: page.Next, Limit: MaxPageSize, Damaged: damaged}, page.NextVersion); err != nil {
			return err
		}
		for _, o := range page.Versions {
			fate, l := unread[o.blob], Lost{Bucket: b.Name, Key: o.Key}
			if o.Parts > 0 {
				if fate, err = s.blobs.Worst(ctx, o.blob, unread); err != nil {
					return err
				}
			}
			if !o.Latest {
				l.Version = o.Version
			}
			report.add(fate, l)
		}
	}
	return nil
}

func (s *Store) lostUploads(ctx context.Context, b *Bucket, unread blob.Fates, report *ScrubReport) error {
	return s.meta.Each(ctx, uploadPrefix(b, ""), func(entry kvstore.Entry) error {
		u, err := decodeUpload(unescapedKey([]byte(entry.Key)), entry)
		if err != nil {
			return err
		}
		set, err := s.loadParts(ctx, u)
		fate := blob.Readable
		for _, p := range set.parts {
			fate = max(fate, unread[p.blob])
		}
		report.add(fate, Lost{Bucket: b.Name, Key: u.Key, Upload: u.ID})
		if errors.Is(err, ErrNoUpload) {
			return nil
		}
		return err
	})
}

// lostAssets reads the records of a layer above, as docs/format.md gives them.
func (s *Store) lostAssets(ctx context.Context, unread blob.Fates, report *ScrubReport) error {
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
		report.add(unread[asset.Blob], Lost{Script: script, Key: asset.Path})
		return err
	})
}
