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
