package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	socketBufferBytes = 512 // thousands are open at once
	finalText         = 0x81
	masked            = 0x80
	maxShortBytes     = 125
)

// Socket is a WebSocket that carries short text messages.
type Socket struct {
	conn   net.Conn
	reader *bufio.Reader
}

// DialSocket opens a WebSocket to address through a plain HTTP server. All I/O fails after deadline.
func DialSocket(ctx context.Context, server, address *url.URL, deadline time.Time) (*Socket, error) {
	conn, err := (&net.Dialer{Deadline: deadline}).DialContext(ctx, "tcp", server.Host)
	if err != nil {
		return nil, err
	}
	s := &Socket{conn: conn, reader: bufio.NewReaderSize(conn, socketBufferBytes)}
	if err := errors.Join(conn.SetDeadline(deadline), s.upgrade(address)); err != nil {
		return nil, errors.Join(fmt.Errorf("open a WebSocket to %s: %w", address, err), conn.Close())
	}
	return s, nil
}

func (s *Socket) upgrade(address *url.URL) error {
	const request = "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
	if _, err := io.WriteString(s.conn, fmt.Sprintf(request, address.RequestURI(), address.Host)); err != nil {
		return err
	}
	head, err := readHead(s.reader)
	if err == nil && head.status != http.StatusSwitchingProtocols {
		return fmt.Errorf("status %d", head.status)
	}
	return err
}

// Echo sends text, and requires that the next frame brings it back.
func (s *Socket) Echo(text string) error {
	if len(text) > maxShortBytes {
		return fmt.Errorf("a message may have %d bytes", maxShortBytes)
	}
	size := byte(len(text))
	if _, err := s.conn.Write(append([]byte{finalText, masked | size, 0, 0, 0, 0}, text...)); err != nil {
		return err
	}
	want := append([]byte{finalText, size}, text...)
	got := make([]byte, len(want))
	_, err := io.ReadFull(s.reader, got)
	if err == nil && !bytes.Equal(got, want) {
		return fmt.Errorf("sent %q, and got the frame %q", text, got)
	}
	return err
}

// Close drops the connection.
func (s *Socket) Close() error { return s.conn.Close() }
