package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

var kills = flag.Int("kills", 4, "how many times the crash test kills the server")

// A writer changes keys of its own, one at a time, and remembers what it was promised.
type writer struct {
	name   string
	bucket ledgetest.Bucket
	random *rand.Rand
	label  map[string]string // if set, it writes only tiny objects with this metadata
	acked  map[string][]byte

	// The change that got no answer, and may or may not have happened. A nil content is a delete.
	pendingKey     string
	pendingContent []byte
}

// step creates, overwrites or deletes an object.
func (w *writer) step() error {
	key, put := fmt.Sprintf("%s/%d", w.name, w.random.IntN(24)), w.bucket.Put
	size := w.random.IntN(16 << 10)
	switch roll := w.random.IntN(40); {
	case w.label != nil:
		size, put = size%100, func(key string, content []byte) error { return w.bucket.PutWithMetadata(key, content, w.label) }
	case roll < 4:
		w.pendingKey, w.pendingContent = key, nil
		return w.bucket.Delete(key)
	case roll == 4:
		size, put = size+ledgetest.PartBytes, w.bucket.PutInParts
	case roll < 10:
		size = w.random.IntN(2 << 20)
	}
	w.pendingKey, w.pendingContent = key, ledgetest.Content(fmt.Sprint(w.random.Uint64()), size)
	return put(key, w.pendingContent)
}

func (w *writer) applyPending() {
	if w.pendingContent == nil {
		delete(w.acked, w.pendingKey)
	} else {
		w.acked[w.pendingKey] = w.pendingContent
	}
}

// settle learns whether the unanswered change happened in full. If not, the key
// must be as it was before.
func (w *writer) settle(listed map[string]int) {
	if _, exists := listed[w.pendingKey]; !exists && w.pendingContent == nil {
		w.applyPending()
	} else if got, err := w.bucket.Get(w.pendingKey); err == nil && w.pendingContent != nil && bytes.Equal(got, w.pendingContent) {
		w.applyPending()
	}
}

func TestKillUnderLoadKeepsEveryAcknowledgedWrite(t *testing.T) {
	s := ledgetest.New(t, "http")
	b := s.NewBucket("files")
	old := []byte("the old version")
	must(t, b.Put("overwritten", old))
	var writers []*writer
	for i := range uint64(16) {
		writers = append(writers, &writer{name: fmt.Sprint(i), bucket: b, random: rand.New(rand.NewPCG(1, i)), acked: map[string][]byte{}})
	}

	for _, w := range writers[4:] { // they fill the journal, so that snapshots are due often
		w.label = map[string]string{"label": strings.Repeat("x", 2000)}
	}

	random := rand.New(rand.NewPCG(2, 0))
	for kill := 0; kill < *kills && !t.Failed(); kill++ {
		b.BeginPut("overwritten", ledgetest.Content("new", 12<<20))
		b.BeginPut("never finished", ledgetest.Content("new", 8<<10))
		killWhen(t, s, writers, moment(t, s, kill, random))
		s.Start()

		want, listed := map[string][]byte{"overwritten": old}, b.Sizes()
		for _, w := range writers {
			w.settle(listed)
			maps.Copy(want, w.acked)
		}
		b.ExpectExactly(want)
		abortUploads(t, s, b)
		if got := s.Usage("files").StoredBytes; got != totalBytes(want) {
			t.Errorf("usage shows %d bytes stored, and the objects hold %d", got, totalBytes(want))
		}
	}
}

// moment chooses when to kill: at some write, as a snapshot is taken, or as
// compaction removes segments.
func moment(t *testing.T, s *ledgetest.Server, kill int, random *rand.Rand) func(writes int64) bool {
	files := func(pattern string) []string {
		names, err := filepath.Glob(filepath.Join(s.Data(), "drives", "*", pattern))
		must(t, err)
		return names
	}
	anyMissing := func(names, from []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(from, name) })
	}
	switch kill % 4 {
	case 1:
		before := files("journal/*.snap")
		return func(int64) bool { return anyMissing(files("journal/*.snap"), before) }
	case 3:
		before := files("segments/*")
		return func(int64) bool { return anyMissing(before, files("segments/*")) }
	default:
		enough := 1 + random.Int64N(500)
		return func(writes int64) bool { return writes >= enough }
	}
}

// killWhen runs the writers, and kills the server under them once that is due.
func killWhen(t *testing.T, s *ledgetest.Server, writers []*writer, due func(writes int64) bool) {
	t.Helper()
	var acked atomic.Int64
	var killing atomic.Bool
	var running sync.WaitGroup
	for _, w := range writers {
		running.Go(func() {
			err := w.step()
			for ; err == nil; err = w.step() {
				w.applyPending()
				acked.Add(1)
			}
			if !killing.Load() {
				t.Errorf("%s failed before the crash: %v", w.pendingKey, err)
			}
		})
	}
	defer func() {
		killing.Store(true)
		s.Kill()
		running.Wait()
	}()
	ledgetest.Eventually(t, "the moment to kill", func() bool { return due(acked.Load()) || t.Failed() })
}

// abortUploads drops unfinished multipart uploads, whose parts count as stored.
func abortUploads(t *testing.T, s *ledgetest.Server, b ledgetest.Bucket) {
	t.Helper()
	open, err := s.S3.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: b.Name})
	must(t, err)
	for _, upload := range open.Uploads {
		_, err := s.S3.AbortMultipartUpload(t.Context(), &s3.AbortMultipartUploadInput{Bucket: b.Name, Key: upload.Key, UploadId: upload.UploadId})
		must(t, err)
	}
}
