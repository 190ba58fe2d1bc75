package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

// A writer changes keys of its own, one at a time, and remembers what it was promised.
type writer struct {
	name   string
	bucket ledgetest.Bucket
	random *rand.Rand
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
	for i := range uint64(8) {
		writers = append(writers, &writer{name: fmt.Sprint(i), bucket: b, random: rand.New(rand.NewPCG(1, i)), acked: map[string][]byte{}})
	}

	for _, writes := range []int64{150, 20, 100} {
		b.BeginPut("overwritten", ledgetest.Content("new", 12<<20))
		b.BeginPut("never finished", ledgetest.Content("new", 8<<10))
		killAfter(t, s, writers, writes)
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

// killAfter runs the writers, and kills the server under them after so many writes.
func killAfter(t *testing.T, s *ledgetest.Server, writers []*writer, writes int64) {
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
	ledgetest.Eventually(t, "the writers", func() bool { return acked.Load() >= writes || t.Failed() })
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
