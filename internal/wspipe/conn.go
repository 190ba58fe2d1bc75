package wspipe

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/base64"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gobwas/ws"
)

const (
	proofSalt = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

	joinBytes  = 16 << 10        // a payload up to this size is copied, to leave in one write with its header
	lingerTime = 2 * time.Second // to hang up with input unread could destroy our close frame
)

// Proof returns the Sec-WebSocket-Accept that answers a Sec-WebSocket-Key.
func Proof(key string) string {
	sum := sha1.Sum([]byte(key + proofSalt))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// Role is the side of the handshake that this process took.
type Role ws.State

// The roles.
const (
	Server = Role(ws.StateServerSide)
	Client = Role(ws.StateClientSide)
)

// link is an end that is attached to a connection.
type link struct {
	end  *End
	conn io.ReadWriteCloser
	role Role
	said chan struct{} // closed once the last frame has left, or cannot

	writing sync.Mutex
	mute    bool // nothing more may be written
}

// Attach speaks RFC 6455 on conn for the end, until the socket is over. Then it
// closes the end; conn is the caller's to close, though it may be closed already.
// Its writes must time out. An idle socket needs only this goroutine, and no buffer.
func (e *End) Attach(ctx context.Context, conn io.ReadWriteCloser, role Role) {
	defer e.Close()
	l := &link{end: e, conn: conn, role: role, said: make(chan struct{})}
	defer context.AfterFunc(ctx, func() { e.Break(CodeGoingAway, "the server is shutting down") })()
	e.Listen(l.forward)
	if l.read() {
		<-l.said
	} else {
		e.Send(lost(), false)
	}
}

// forward sends a message of the other end's.
func (l *link) forward(m Message) {
	switch m.Kind {
	case Text:
		l.write(ws.OpText, m.Data)
	case Binary:
		l.write(ws.OpBinary, m.Data)
	default:
		l.write(ws.OpClose, closePayload(m))
		close(l.said)
		patience := CloseTime
		if m.Kind == Broken {
			patience = lingerTime
		}
		time.AfterFunc(patience, l.hangUp)
	}
}

func closePayload(m Message) []byte {
	switch m.Code {
	case CodeNone:
		return nil
	case CodeLost: // which no frame may carry
		return ws.NewCloseFrameBody(CodeFailed, "the other end has gone")
	}
	return ws.NewCloseFrameBody(ws.StatusCode(m.Code), strings.ToValidUTF8(string(m.Data[:min(len(m.Data), ReasonBytes)]), ""))
}

// write sends a frame, and may overwrite payload. A failure hangs up, which the reader reports.
func (l *link) write(op ws.OpCode, payload []byte) {
	head := ws.Header{Fin: true, OpCode: op, Length: int64(len(payload))}
	if l.role == Client {
		head.Masked, head.Mask = true, ws.NewMask()
		ws.Cipher(payload, head.Mask, 0)
	}
	joined := min(len(payload), joinBytes)
	first := bytes.NewBuffer(make([]byte, 0, ws.MaxHeaderSize+joined))
	_ = ws.WriteHeader(first, head) // to memory
	first.Write(payload[:joined])

	l.writing.Lock()
	defer l.writing.Unlock()
	if l.mute {
		return
	}
	_, err := l.conn.Write(first.Bytes())
	if err == nil && joined < len(payload) {
		_, err = l.conn.Write(payload[joined:])
	}
	if l.mute = err != nil || op == ws.OpClose; err != nil {
		l.hangUp()
	}
}

func (l *link) hangUp() { _ = l.conn.Close() }
