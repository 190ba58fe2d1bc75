package usage_test

import (
	"bytes"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

func (w *world) useKV(step int) {
	ctx, key, size := w.t.Context(), fmt.Sprint("k", w.IntN(4)), w.Int64N(900)
	ns := ok(w.kv.Namespace(ctx, w.cache))
	switch n := w.IntN(10); {
	case n < 1:
		ok(0, w.kv.Remove(ctx, ns))
		clear(w.sizes[w.cache])
		w.cache = fmt.Sprint("cache", step)
		w.sizes[w.cache] = map[string]int64{}
		ok(w.kv.Create(ctx, w.cache, w.cache, "ann"))
	case n < 4:
		ok(0, w.kv.Delete(ctx, ns, key, nil))
		delete(w.sizes[w.cache], key)
	default:
		ok(w.kv.Put(ctx, ns, key, bytes.NewReader(make([]byte, size)), size, namespace.PutOptions{}))
		w.sizes[w.cache][key] = int64(len(key)) + size
	}
	w.look(0)
}

func (w *world) useBucket(step int) {
	ctx, size := w.t.Context(), 1+w.Int64N(9000)
	call := pipeline.Call{
		Caller: access.Caller{User: "ann", AccessKey: fmt.Sprint("KEY", w.IntN(2))}, Request: &web.Request{},
		Bucket: []string{"plain", "versioned"}[w.IntN(2)], Key: fmt.Sprint("k", w.IntN(4)),
	}
	admit := func(action access.Action, class usage.Class) *pipeline.Session {
		call.Action, call.Class = action, class
		return ok(w.pipeline.Admit(ctx, call))
	}
	things, content := w.sizes[call.Bucket], blobstore.Content{Body: bytes.NewReader(make([]byte, size)), Size: size}
	displace := func() {
		if call.Bucket == "versioned" {
			things[fmt.Sprint("version ", step)] = things[call.Key]
		}
		delete(things, call.Key)
	}
	var session *pipeline.Session
	var err error
	var did usage.Counts
	switch w.IntN(6) {
	case 0, 1:
		session, did = admit(access.PutObject, usage.ClassA), usage.Counts{ClassA: 1, IngressBytes: size}
		ok(session.Put(ctx, content, pipeline.Write{}))
		displace()
		things[call.Key] = size
	case 2: // refused, since the body ends early
		session, content.Size = admit(access.PutObject, usage.ClassA), size+1
		_, err = session.Put(ctx, content, pipeline.Write{})
	case 3:
		session, did = admit(access.DeleteObject, usage.Free), usage.Counts{Free: 1}
		ok(session.Delete(ctx, pipeline.Conditions{}))
		displace()
	case 4: // a download that may be given up
		session, did = admit(access.GetObject, usage.ClassB), usage.Counts{ClassB: 1, EgressBytes: min(size, things[call.Key])}
		var response *web.Response
		if response, err = session.Get(ctx, pipeline.Read{}); err == nil {
			ok(io.ReadAll(io.LimitReader(response.Body, size)))
			ok(0, response.Body.Close())
		}
	case 5: // an upload that is completed, aborted or left open
		session, did = admit(access.PutObject, usage.ClassA), usage.Counts{ClassA: 1, IngressBytes: size}
		upload := ok(session.CreateUpload(ctx, pipeline.Write{}, checksum.None, false))
		part := ok(session.PutPart(ctx, upload, 1, content))
		things[upload.ID] = size
		w.look(0)
		switch w.IntN(3) {
		case 0:
			assembly := ok(w.blobs.Assemble(ctx, session.Bucket, call.Key, upload.ID, []blobstore.PartChoice{{Number: 1, ETag: part.ETag}}))
			ok(session.Complete(ctx, assembly, pipeline.Conditions{}))
			displace()
			things[call.Key], things[upload.ID] = size, 0
		case 1:
			ok(0, w.blobs.AbortUpload(ctx, session.Bucket, upload))
			things[upload.ID] = 0
		}
	}
	status := 200
	if err != nil {
		status = pipeline.Status(err)
	}
	session.Settle(status)
	w.look(0)
	for _, d := range []*usage.Day{w.today(call.Bucket), w.today(call.Caller.AccessKey)} {
		d.ClassA, d.ClassB, d.Free = d.ClassA+did.ClassA, d.ClassB+did.ClassB, d.Free+did.Free
		d.IngressBytes, d.EgressBytes = d.IngressBytes+did.IngressBytes, d.EgressBytes+did.EgressBytes
	}
}
