package wspipe

import (
	"errors"
	"io"
	"unicode/utf8"

	"github.com/gobwas/ws"
)

// pieceBytes is the most that is allocated on a header's word alone.
const pieceBytes = 16 << 10

// read passes frames on until there can be no more. It reports whether the peer
// is still there to be sent a close frame.
func (l *link) read() (connected bool) {
	state, kind := ws.State(l.role), Text
	for {
		l.end.awaitRoom()
		head, err := ws.ReadHeader(l.conn)
		if errors.Is(err, ws.ErrHeaderLengthMSB) {
			return l.refuse(CodeProtocol, err.Error())
		} else if err != nil {
			return false
		}
		if err := ws.CheckHeader(head, state); err != nil {
			return l.refuse(CodeProtocol, err.Error())
		}
		if head.Length > MessageBytes {
			return l.refuse(CodeTooLarge, tooLarge())
		}
		if head.OpCode.IsControl() {
			payload, err := l.payload(head, 0)
			switch {
			case err != nil:
				return false
			case head.OpCode == ws.OpClose:
				return l.closed(payload)
			case head.OpCode == ws.OpPing:
				l.write(ws.OpPong, payload)
			}
			continue
		}
		switch head.OpCode {
		case ws.OpText:
			kind = Text
		case ws.OpBinary:
			kind = Binary
		}
		if state = ws.State(l.role); !head.Fin {
			state |= ws.StateFragmented
		}
		if l.readData(head, kind) != nil {
			return false
		}
	}
}

func (l *link) readData(head ws.Header, kind Kind) error {
	for at := 0; ; {
		piece, err := l.payload(head, at)
		if err != nil {
			return err
		}
		at += len(piece)
		whole := int64(at) == head.Length
		if l.end.Send(Message{Kind: kind, Data: piece}, !whole || !head.Fin); whole {
			return nil
		}
	}
}

// payload reads the piece of a frame that starts at an offset.
func (l *link) payload(head ws.Header, at int) ([]byte, error) {
	piece := make([]byte, min(int(head.Length)-at, pieceBytes))
	_, err := io.ReadFull(l.conn, piece)
	if head.Masked {
		ws.Cipher(piece, head.Mask, at)
	}
	return piece, err
}

// closed passes on the peer's close frame.
func (l *link) closed(payload []byte) (connected bool) {
	m := Message{Kind: Close, Code: CodeNone}
	if len(payload) > 0 {
		code, reason := ws.ParseCloseFrameData(payload)
		switch m.Code, m.Data = int(code), []byte(reason); {
		case !Sendable(m.Code):
			return l.refuse(CodeProtocol, "the close code is invalid")
		case !utf8.Valid(m.Data):
			return l.refuse(CodeNotText, "a close reason must be UTF-8")
		}
	}
	l.end.Send(m, false)
	return true
}

// refuse breaks the socket, and discards input until one side hangs up.
func (l *link) refuse(code int, reason string) (connected bool) {
	l.end.Break(code, reason)
	_, _ = io.Copy(io.Discard, l.conn) // however it ends, the socket is over
	return false
}
