package object

import (
	"context"

	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const maxBatchKeys = 1000 // as on AWS

type deleteDocument struct {
	Quiet   bool
	Objects []deleteEntry `xml:"Object"`
}

type deleteEntry struct {
	Key, ETag              string
	VersionID              string `xml:"VersionId"`
	LastModifiedTime, Size string
}

func (d deleteDocument) deletions() ([]pipeline.Deletion, error) {
	if len(d.Objects) == 0 || len(d.Objects) > maxBatchKeys {
		return nil, s3err.New(s3err.MalformedXML, "A batch must name 1 to %d objects.", maxBatchKeys)
	}
	batch := make([]pipeline.Deletion, len(d.Objects))
	for i, entry := range d.Objects {
		if entry.Key == "" {
			return nil, s3err.New(s3err.MalformedXML, "Each object of a batch needs a Key.")
		}
		batch[i] = pipeline.Deletion{
			Key: entry.Key, Version: entry.VersionID,
			If: pipeline.Conditions{IfMatch: entry.ETag, IfSize: entry.Size, IfModifiedAt: entry.LastModifiedTime},
		}
	}
	return batch, nil
}

// DeleteBatch serves DeleteObjects.
func DeleteBatch(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document deleteDocument
	if err := c.ReadXML("Delete", call.MaxListBytes, &document); err != nil {
		return nil, err
	}
	batch, err := document.deletions()
	if err != nil {
		return nil, err
	}
	w := xmlio.NewWriter("DeleteResult")
	for i, outcome := range c.Session.DeleteAll(ctx, batch) {
		switch entry := document.Objects[i]; {
		case outcome.Err != nil:
			failure := c.Explain(ctx, outcome.Err)
			w.Open("Error")
			entry.identify(w)
			w.Text("Code", string(failure.Code))
			w.Prose("Message", failure.Message)
			w.Close("Error")
		case !document.Quiet:
			w.Open("Deleted")
			entry.identify(w)
			if outcome.Marker != "" {
				w.Bool("DeleteMarker", true)
				w.Text("DeleteMarkerVersionId", outcome.Marker)
			}
			w.Close("Deleted")
		}
	}
	return w.Response(), nil
}

func (e deleteEntry) identify(w *xmlio.Writer) {
	w.Text("Key", e.Key)
	w.Optional("VersionId", e.VersionID)
}
