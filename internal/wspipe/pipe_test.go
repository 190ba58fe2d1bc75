package wspipe

import (
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gobwas/ws"
)

// account is a quota that counts what is held of it.
type account struct{ bytes, pipes atomic.Int64 }

func (a *account) pipe(capacity int64) (_, _ *End) {
	a.pipes.Add(1)
	return New(Quota{Release: func() { a.pipes.Add(-1) }, Take: func(n int64) (func(), bool) {
		if a.bytes.Load()+n > capacity {
			return nil, false
		}
		a.bytes.Add(n)
		return func() { a.bytes.Add(-n) }, true
	}})
}

func (a *account) expectEmpty(t *testing.T) {
	t.Helper()
	if synctest.Wait(); a.bytes.Load() != 0 || a.pipes.Load() != 0 {
		t.Errorf("%d bytes and %d pipes are still held", a.bytes.Load(), a.pipes.Load())
	}
}

func listen(e *End) <-chan Message {
	messages := make(chan Message, 8)
	e.Listen(func(m Message) { messages <- m })
	return messages
}

func expect(t *testing.T, messages <-chan Message, kind Kind, code int) {
	t.Helper()
	if m := <-messages; m.Kind != kind || m.Code != code {
		t.Errorf("got kind %d, code %d (%.80q), want %d, %d", m.Kind, m.Code, m.Data, kind, code)
	}
}

func TestAnEndThatIsClosedLeavesWhatItSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var quota account
		a, b := quota.pipe(1 << 20)
		a.Send(Message{Kind: Binary, Data: make([]byte, 100_000)}, false)
		a.Send(Message{Kind: Binary, Data: make([]byte, 100_000)}, true)
		a.Close()
		messages := listen(b)
		expect(t, messages, Binary, 0)
		expect(t, messages, Broken, CodeLost)
		b.Close()
		quota.expectEmpty(t)
	})
}

func TestACloseIsAnsweredInTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var quota account
		a, b := quota.pipe(0)
		a.Send(Message{Kind: Close, Code: 4000}, false)
		expect(t, listen(b), Close, 4000)
		expect(t, listen(a), Close, 4000)
		a.Close()
		quota.expectEmpty(t)
	})
}

func TestASpentQuotaFailsOnlyAReaderThatIsBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var quota account
		a, b := quota.pipe(0)
		for range freeBytes / overheadBytes {
			a.Send(Message{}, false)
		}
		if !a.Open() {
			t.Error("a short backlog broke the socket")
		}
		a.Send(Message{}, false)
		expect(t, listen(a), Broken, CodeTryLater)
		expect(t, listen(b), Broken, CodeTryLater)
	})
}

func TestAConnectionIsReadNoFasterThanItsMessagesAreTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count, size = 1000, 1 << 10
		var quota account
		attached, script := quota.pipe(1 << 20)
		client, server := net.Pipe()
		go attached.Attach(t.Context(), server, Server)
		var sent atomic.Int64
		go func() {
			defer client.Close()
			for sent.Load() < count && ws.WriteFrame(client, ws.MaskFrame(ws.NewBinaryFrame(make([]byte, size)))) == nil {
				sent.Add(1)
			}
		}()
		if time.Sleep(time.Hour); sent.Load() > pauseBytes/size {
			t.Errorf("%d messages were read, and none taken", sent.Load())
		}
		messages := listen(script)
		for range count {
			expect(t, messages, Binary, 0)
		}
		expect(t, messages, Broken, CodeLost)
		script.Close()
		quota.expectEmpty(t)
	})
}
