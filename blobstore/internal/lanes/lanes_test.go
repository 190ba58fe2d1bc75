package lanes

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
)

func TestStreamsWrittenTogetherInAnyPiecesMatchCryptoMD5(t *testing.T) {
	engine := NewEngine()
	var streams sync.WaitGroup
	for seed := range 3 * width {
		streams.Go(func() {
			source := rand.NewChaCha8([32]byte{byte(seed)})
			random, got, want := rand.New(source), engine.NewMD5(), md5.New()
			for i := range 20 {
				piece := make([]byte, random.IntN(3)*longWriteBytes+random.IntN(3)*random.IntN(turnBytes))
				source.Read(piece)
				got.Write(piece)
				want.Write(piece)
				if !bytes.Equal(got.Sum(nil), want.Sum(nil)) {
					t.Errorf("seed %d: wrong after piece %d, of %d bytes", seed, i, len(piece))
					return
				}
			}
		})
	}
	streams.Wait()
}

// Whether writes meet is up to the scheduler, so this fills the lanes by hand. A
// processor without the instructions never has more than one job.
func TestEachNumberOfLanesMatchesCryptoMD5(t *testing.T) {
	engine, source, most := NewEngine(), rand.NewChaCha8([32]byte{}), 1
	if supported() {
		most = width
	}
	for count := 1; count <= most; count++ {
		var jobs []*job
		for range count {
			j := &job{digest: &digest{resumable: md5.New().(resumable)}, data: make([]byte, 3*md5.BlockSize)}
			source.Read(j.data)
			jobs = append(jobs, j)
		}
		engine.advance(jobs, 3*md5.BlockSize)
		for lane, j := range jobs {
			if want := md5.Sum(j.data); !bytes.Equal(j.digest.Sum(nil), want[:]) {
				t.Errorf("lane %d of %d is wrong", lane, count)
			}
		}
	}
}

func BenchmarkStreams(b *testing.B) {
	for _, count := range []int{1, width, 4 * width} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			engine, data := NewEngine(), make([]byte, 1<<20)
			b.SetBytes(int64(count * len(data)))
			for b.Loop() {
				var streams sync.WaitGroup
				for range count {
					streams.Go(func() { engine.NewMD5().Write(data) })
				}
				streams.Wait()
			}
		})
	}
}
