package formattest

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/formattest/internal/readertest"
)

// The bucket "vault" has one key, with a version of every kind.
const (
	vaultKey    = "many\x00versions"
	customerKey = "an example key, 32 bytes in all."
)

type version struct {
	body                 []byte
	cipher               blobstore.Cipher
	null, marker, locked bool
}

// history is newest first.
func history() []version {
	return []version{
		{body: body("current", 70_000), cipher: blobstore.CustomerKey},
		{marker: true},
		{body: body("part", 66_000), cipher: blobstore.StoreKey},
		{body: body("locked", 100), cipher: blobstore.StoreKey, locked: true},
		{body: body("null", 200), null: true},
	}
}

func (v version) encryption() blobstore.Encryption {
	if v.cipher == blobstore.CustomerKey {
		return blobstore.Encryption{Cipher: v.cipher, Key: []byte(customerKey)}
	}
	return blobstore.Encryption{Cipher: v.cipher}
}

func (v version) attributes() blobstore.Attributes {
	if !v.locked {
		return blobstore.Attributes{}
	}
	return blobstore.Attributes{
		ACL:       acl.List{{User: "ada", Permission: "READ_ACP"}, {Group: acl.AllUsers, Permission: "READ"}},
		Retention: blobstore.Retention{Mode: blobstore.Compliance, Until: clock().Add(time.Hour)},
		LegalHold: blobstore.HoldOn,
	}
}

func (s *stack) writeVault() {
	ctx, versions := s.t.Context(), history()
	b, err := s.blobs.CreateBucket(ctx, "vault", "ada")
	check(s.t, err)
	put := func(v version) {
		_, err := s.blobs.Put(ctx, b, vaultKey, content(v.body), blobstore.PutOptions{Attributes: v.attributes(), Encryption: v.encryption()})
		check(s.t, err)
	}
	put(versions[4])
	check(s.t, s.blobs.Configure(ctx, b, func(c *blobstore.BucketConfig) error {
		c.Versioning, c.Lock = blobstore.VersioningEnabled, &blobstore.LockConfig{}
		return nil
	}))
	b, err = s.blobs.Bucket(ctx, "vault")
	check(s.t, err)
	put(versions[3])
	s.putAsPart(b, vaultKey, 7, versions[2])
	check(s.t, s.blobs.Delete(ctx, b, vaultKey, nil))
	put(versions[0])
}

func (s *stack) putAsPart(b *blobstore.Bucket, key string, number int, v version) {
	ctx := s.t.Context()
	u, err := s.blobs.CreateUpload(ctx, b, key, blobstore.UploadOptions{Encryption: v.encryption()})
	check(s.t, err)
	part, err := s.blobs.PutPart(ctx, b, u, number, content(v.body))
	check(s.t, err)
	assembly, err := s.blobs.Assemble(ctx, b, key, u.ID, []blobstore.PartChoice{{Number: number, ETag: part.ETag}})
	check(s.t, err)
	_, err = s.blobs.Complete(ctx, b, key, assembly, blobstore.PutOptions{})
	check(s.t, err)
}

func (s *stack) wantVault() {
	ctx := s.t.Context()
	b, err := s.blobs.Bucket(ctx, "vault")
	check(s.t, err)
	page, err := s.blobs.ListVersions(ctx, b, blobstore.ListOptions{Limit: blobstore.MaxPageSize}, "")
	check(s.t, err)
	if len(page.Versions) != len(history()) {
		s.t.Fatalf("the versions are %+v", page.Versions)
	}
	for i, want := range history() {
		o := page.Versions[i]
		got := version{cipher: o.Cipher, null: o.Version == blobstore.NullVersion, marker: o.DeleteMarker, locked: o.LegalHold != ""}
		if !got.marker {
			r, err := s.blobs.OpenVersion(ctx, b, vaultKey, blobstore.ReadOptions{Version: o.Version, CustomerKey: want.encryption().Key})
			check(s.t, err)
			got.body, err = io.ReadAll(r)
			check(s.t, errors.Join(err, r.Close()))
		}
		sameVersion(s.t, got, want)
		same(s.t, "a version's attributes", o.Attributes, want.attributes())
	}
}

func wantVaultRecovered(t *testing.T, s *readertest.Store) {
	bucket, err := s.BucketID("vault")
	check(t, err)
	found, err := s.Versions(bucket, vaultKey)
	check(t, err)
	if len(found) != len(history()) {
		t.Fatalf("found %d versions", len(found))
	}
	for i, want := range history() {
		o := found[i]
		sameVersion(t, version{o.Body, blobstore.Cipher(o.Cipher), o.Null, o.Marker, o.Hold == "ON"}, want)
		if want.locked {
			same(t, "the grants", o.Grants, [][3]string{{"ada", "", "READ_ACP"}, {"", acl.AllUsers, "READ"}})
			same(t, "the retention", o.Mode, "COMPLIANCE")
			same(t, "its end", int64(o.UntilMillis), want.attributes().Retention.Until.UnixMilli())
		}
	}
	same(t, "the count of versions", s.Counter("n"+bucket+"o"), 4)
}

func sameVersion(t *testing.T, got, want version) {
	t.Helper()
	same(t, "a version's bytes are right", bytes.Equal(got.body, want.body), true)
	got.body, want.body = nil, nil
	same(t, "a version", got, want)
}
