package listing

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const versionMarkerParam = "version-id-marker"

// Versions serves ListObjectVersions.
func Versions(ctx context.Context, c *call.Call) (*web.Response, error) {
	p, err := pageOf(c, "max-keys", "key-marker")
	if err != nil {
		return nil, err
	}
	afterVersion := c.Params.Get(versionMarkerParam)
	if afterVersion != "" && p.After == "" {
		return nil, s3err.Argument(versionMarkerParam, afterVersion, versionMarkerParam+" needs a key-marker.")
	}
	if err := call.CheckVersion(versionMarkerParam, afterVersion); err != nil {
		return nil, err
	}
	return c.Session.ListVersions(ctx, p.ListOptions, afterVersion, func(l *blobstore.VersionListing) (*web.Response, error) {
		w := xmlio.NewWriter("ListVersionsResult")
		w.Grow(len(l.Versions) * entryBytes)
		w.Text("Name", c.Bucket)
		w.Text("KeyMarker", p.spell(p.After))
		w.Text("VersionIdMarker", afterVersion)
		if l.Truncated {
			w.Text("NextKeyMarker", p.spell(l.Next))
			w.Optional("NextVersionIdMarker", l.NextVersion)
		}
		p.describe(w, "MaxKeys", l.Truncated)
		for _, v := range l.Versions {
			p.writeVersion(w, v)
		}
		p.writePrefixes(w, l.Prefixes)
		return w.Response(), nil
	})
}

func (p page) writeVersion(w *xmlio.Writer, v blobstore.ListedVersion) {
	element := "Version"
	if v.DeleteMarker {
		element = "DeleteMarker"
	}
	w.Open(element)
	w.Text("Key", p.spell(v.Key))
	w.Text("VersionId", v.Version)
	w.Bool("IsLatest", v.Latest)
	w.Time("LastModified", v.Modified)
	if !v.DeleteMarker {
		w.Quoted("ETag", v.ETag)
		w.ChecksumKind(v.Checksum.Algorithm, v.Checksum.Parts > 0)
		w.Int("Size", v.Size)
		w.Text("StorageClass", call.StorageClass)
	}
	w.User("Owner", v.Owner)
	w.Close(element)
}
