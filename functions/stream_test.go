package functions_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/internal/web"
)

const throughTransform = `return new Response((await fetch(request)).body.pipeThrough(new TransformStream({transform: (chunk, c) => c.enqueue(chunk)})))`

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

// streamed returns how many bytes the script answers with, given object by its origin.
func (f *fixture) streamed(object *body) int64 {
	f.Helper()
	result, err := f.Run(f.Context(), attached(get("test", "/"), object.origin))
	f.check(err)
	defer result.Response.Close()
	n, err := io.Copy(io.Discard, result.Response.Body)
	f.check(err)
	return n
}

func TestIdentityPipeLeavesABodyInTheServer(t *testing.T) {
	f := newFixture(t)
	for _, pipe := range []string{"new TransformStream()", "new IdentityTransformStream()", "new FixedLengthStream(6)"} {
		f.serve(`const {body} = await fetch(request); body.getReader().releaseLock(); return new Response(body.pipeThrough(` + pipe + `))`)
		object := newBody("object")
		result, err := f.Run(t.Context(), attached(get("test", "/"), object.origin))
		f.check(err)
		f.equal(result.Response.Body, io.ReadCloser(object))
	}
}

func TestStreamsCarryMoreThanFitsInMemory(t *testing.T) {
	const size = limits.MemoryBytes * 3 / 2
	f := newFixture(t)
	f.serve(throughTransform)
	f.equal(f.streamed(&body{reader: io.LimitReader(zeros{}, size), length: size}), int64(size))

	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	_, err := io.CopyN(packer, zeros{}, 1<<20)
	f.check(err)
	f.check(packer.Close())
	f.check(f.deploy("test", handler(`return new Response((await fetch(request)).body.pipeThrough(new DecompressionStream("gzip")))`), 60_000))
	f.equal(f.streamed(newBody(strings.Repeat(member.String(), size>>20))), int64(size))
}

func TestStreamedAnswerFlowsUntilItsReaderLeaves(t *testing.T) {
	f := newFixture(t)
	f.serve(`return new Response(new ReadableStream({
		start(c) { c.enqueue(new TextEncoder().encode("first")); setTimeout(() => {}, 60_000) },
		cancel() { console.log("the reader left") },
	}))`)
	result, err := f.Run(t.Context(), get("test", "/"))
	f.check(err)
	f.equal(result.Response.Length, int64(web.UnknownLength))
	_, err = io.ReadFull(result.Response.Body, make([]byte, len("first")))
	f.check(err)
	f.check(result.Response.Body.Close())
	f.logs("the reader left")
}

func TestStreamedAnswerIsWholeOrAnError(t *testing.T) {
	f := newFixture(t)
	serve := func(ending string) {
		f.serve(`const {readable, writable} = new FixedLengthStream(4), w = writable.getWriter();
			w.write("ab").then(() => setTimeout(() => { ` + ending + ` }));
			return new Response(readable)`)
	}
	serve(`w.write("cd"); w.close()`)
	f.answers(get("test", "/"), "abcd")
	for ending, reason := range map[string]string{
		`w.close()`:                  "did not see all expected bytes",
		`w.write("cde")`:             "too many bytes",
		`w.abort(new Error("oops"))`: "oops",
		``:                           "nothing can settle",
	} {
		serve(ending)
		_, err := f.run(get("test", "/"))
		f.fails(err, io.ErrUnexpectedEOF, reason)
	}
}

func BenchmarkGiBThroughATransform(b *testing.B) {
	const size = 1 << 30
	f := &fixture{TB: b, stack: storetest.New(b)}
	f.open(0)
	defer func() { f.check(f.Close()) }()
	f.serve(throughTransform)
	b.SetBytes(size)
	for b.Loop() {
		f.equal(f.streamed(&body{reader: io.LimitReader(zeros{}, size), length: size}), int64(size))
	}
}
