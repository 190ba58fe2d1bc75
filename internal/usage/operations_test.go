package usage_test

import (
	"bytes"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// useKV acts as a key, or as a script's binding.
func (w *world) useKV(step int) {
	ctx, key, size := w.t.Context(), fmt.Sprint("k", w.IntN(4)), w.Int64N(900)
	gate, by := kvgate.New(w.kv, w.meter), "KEY0"
	session := ok(gate.Open(ctx, access.Caller{User: "ann", AccessKey: by}, w.cache))
	if w.IntN(2) == 0 {
		by = "app"
		session = ok(gate.ForScript(ctx, by, w.cache))
	}
	things := w.sizes[w.cache]
	var did usage.Counts
	switch w.IntN(12) {
	case 0:
		ok(0, w.kv.Remove(ctx, session.Namespace))
		clear(things)
		w.cache = fmt.Sprint("cache", step)
		w.sizes[w.cache] = map[string]int64{}
		ok(w.kv.Create(ctx, w.cache, w.cache, "ann"))
	case 1:
		ok(0, session.Delete(ctx, key, nil))
		delete(things, key)
		did.KVDeletes = 1
	case 2:
		ok(0, session.DeleteMany(ctx, []string{key, "absent"}))
		delete(things, key)
		did.KVDeletes = 2
	case 3, 4:
		ok(session.GetMany(ctx, []string{key, "absent"}))
		did.KVReads, did.EgressBytes = 2, max(things[key]-int64(len(key)), 0)
	case 5:
		ok(session.List(ctx, namespace.ListOptions{Limit: 10}))
		did.KVLists = 1
	case 6:
		if _, err := session.Put(ctx, "", bytes.NewReader(nil), 0, namespace.PutOptions{}); err == nil {
			w.t.Fatal("an empty key was stored")
		}
	default:
		ok(session.Put(ctx, key, bytes.NewReader(make([]byte, size)), size, namespace.PutOptions{}))
		things[key] = int64(len(key)) + size
		did.KVWrites, did.IngressBytes = 1, size
	}
	w.note(did, w.cache, by)
}

func (w *world) useBinding() {
	ctx, key, size := w.t.Context(), fmt.Sprint("k", w.IntN(4)), w.Int64N(9000)
	bound, things := w.pipeline.Bind("app", "plain"), w.sizes["plain"]
	var did usage.Counts
	switch w.IntN(3) {
	case 0:
		ok(bound.Put(ctx, key, blobstore.Content{Body: bytes.NewReader(make([]byte, size)), Size: size}, pipeline.Write{}, nil))
		things[key] = size
		did.ClassA, did.IngressBytes = 1, size
	case 1:
		ok(0, bound.Delete(ctx, []string{key, "absent"}))
		delete(things, key)
		did.Free = 1
	case 2:
		whole := func(o *blobstore.Object) (blobstore.Range, error) { return blobstore.Range{Length: o.Size}, nil }
		if body, err := bound.Open(ctx, key, nil, whole); err == nil {
			ok(io.Copy(io.Discard, body))
			ok(0, body.Close())
		}
		did.ClassB, did.EgressBytes = 1, things[key]
	}
	w.note(did, "plain", "app")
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
	w.note(did, call.Bucket, call.Caller.AccessKey)
}
