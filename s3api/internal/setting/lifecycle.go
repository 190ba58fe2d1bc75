package setting

import (
	"cmp"
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/lifecycle"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	lifecycleRoot     = "LifecycleConfiguration"
	maxLifecycleBytes = 1 << 20 // 1,000 rules of ordinary size, indented

	minimumHeader  = "x-amz-transition-default-minimum-object-size"
	defaultMinimum = "all_storage_classes_128K"
)

// PutLifecycle serves PutBucketLifecycleConfiguration.
func PutLifecycle(ctx context.Context, c *call.Call) (*web.Response, error) {
	minimum := c.Header.Get(minimumHeader)
	if minimum != "" && minimum != defaultMinimum && minimum != "varies_by_storage_class" {
		return nil, s3err.Argument(minimumHeader, minimum, "The value must be "+defaultMinimum+" or varies_by_storage_class.")
	}
	var document lifecycleDocument
	if err := c.ReadXML(lifecycleRoot, maxLifecycleBytes, &document); err != nil {
		return nil, err
	}
	rules, err := document.rules()
	if err != nil {
		return nil, err
	}
	answer := call.OK(web.Field{Name: minimumHeader, Value: cmp.Or(minimum, defaultMinimum)})
	return c.Configure(ctx, answer, func(config *blobstore.BucketConfig) {
		config.Lifecycle = &lifecycle.Config{Rules: rules, TransitionMinimum: minimum}
	})
}

// DeleteLifecycle serves DeleteBucketLifecycle.
func DeleteLifecycle(ctx context.Context, c *call.Call) (*web.Response, error) {
	return c.Configure(ctx, call.NoContent(), func(config *blobstore.BucketConfig) { config.Lifecycle = nil })
}

// GetLifecycle serves GetBucketLifecycleConfiguration.
func GetLifecycle(_ context.Context, c *call.Call) (*web.Response, error) {
	config := c.Session.Bucket.Config.Lifecycle
	if config == nil {
		return nil, s3err.New(s3err.NoSuchLifecycleConfiguration, "The lifecycle configuration does not exist").With("BucketName", c.Bucket)
	}
	w := xmlio.NewWriter(lifecycleRoot)
	for _, r := range config.Rules {
		w.Open("Rule")
		w.Text("ID", r.ID)
		writeFilter(w, r.Filter)
		if r.Disabled {
			w.Text("Status", "Disabled")
		} else {
			w.Text("Status", "Enabled")
		}
		writeActions(w, &r)
		w.Close("Rule")
	}
	response := w.Response()
	response.Header.Set(minimumHeader, cmp.Or(config.TransitionMinimum, defaultMinimum))
	return response, nil
}

func writeFilter(w *xmlio.Writer, f lifecycle.Filter) {
	if f.Form != lifecycle.BarePrefix {
		w.Open("Filter")
		defer w.Close("Filter")
	}
	if f.Form == lifecycle.And {
		w.Open("And")
		defer w.Close("And")
	}
	if f.Prefix != "" || f.Form == lifecycle.BarePrefix || f.Form == lifecycle.OnlyPrefix {
		w.Text("Prefix", f.Prefix)
	}
	for _, tag := range f.Tags {
		w.Tag(tag.Key, tag.Value)
	}
	if f.Above != nil {
		w.Int("ObjectSizeGreaterThan", *f.Above)
	}
	if f.Below != nil {
		w.Int("ObjectSizeLessThan", *f.Below)
	}
}

func writeActions(w *xmlio.Writer, r *lifecycle.Rule) {
	if r.ExpiresCurrent() || r.Markers != nil {
		w.Open("Expiration")
		writeCount(w, "Days", r.Days)
		if !r.Date.IsZero() {
			w.Time("Date", r.Date)
		}
		if r.Markers != nil {
			w.Bool("ExpiredObjectDeleteMarker", *r.Markers)
		}
		w.Close("Expiration")
	}
	if r.NoncurrentDays > 0 {
		w.Open("NoncurrentVersionExpiration")
		writeCount(w, "NoncurrentDays", r.NoncurrentDays)
		writeCount(w, "NewerNoncurrentVersions", r.Kept)
		w.Close("NoncurrentVersionExpiration")
	}
	if r.UploadDays > 0 {
		w.Open("AbortIncompleteMultipartUpload")
		writeCount(w, "DaysAfterInitiation", r.UploadDays)
		w.Close("AbortIncompleteMultipartUpload")
	}
}

func writeCount(w *xmlio.Writer, name string, n int) {
	if n > 0 {
		w.Int(name, int64(n))
	}
}
