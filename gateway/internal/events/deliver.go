package events

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/dialer"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/web"
)

// maxAnswerBytes are read of an answer's head, and of its body so that the connection can be used again.
const maxAnswerBytes = 64 << 10

var errSlow = fmt.Errorf("the target did not answer in %v", deliveryTime)

// newTransport returns one that takes no proxy from the environment. Used without
// a Client, it follows no redirect, and its errors do not quote a URL's secrets.
func newTransport(d *dialer.Dialer) *http.Transport {
	return &http.Transport{
		DialContext: d.DialContext, DisableCompression: true, MaxResponseHeaderBytes: maxAnswerBytes, TLSHandshakeTimeout: deliveryTime,
		MaxIdleConns: maxRounds, MaxIdleConnsPerHost: roundSize, IdleConnTimeout: deliveryTime,
	}
}

// Vet refuses a script that is not deployed, and a webhook that the address rules
// forbid. One whose name does not resolve just now passes: each delivery is checked anyway.
func (s *Service) Vet(ctx context.Context, t notify.Target) error {
	if name := t.Script(); name != "" {
		_, err := s.Scripts.Get(ctx, name)
		if errors.Is(err, invoke.ErrNoScript) {
			return fmt.Errorf("%w: there is no script named %.80q", notify.ErrInvalid, name)
		}
		return err
	}
	u, err := url.Parse(t.Webhook())
	if err != nil {
		return fmt.Errorf("%w: %w", notify.ErrInvalid, err)
	}
	if _, err := s.Dialer.Lookup(ctx, u.Hostname()); errors.Is(err, dialer.ErrRefused) {
		return fmt.Errorf("%w: %.200s is %w", notify.ErrInvalid, u.Hostname(), dialer.ErrRefused)
	}
	return nil
}

// deliver sends e to target or, if that is "", to where it was meant for.
func (s *Service) deliver(ctx context.Context, q outbox.Queue, target notify.Target, e *outbox.Event) error {
	ctx, cancel := context.WithTimeoutCause(ctx, deliveryTime, errSlow)
	defer cancel()
	m, err := newMessage(q, e)
	if err != nil {
		return err
	}
	send := s.post
	if m.target = cmp.Or(target, e.Target); m.target.Script() != "" {
		send = s.run
	}
	response, err := send(ctx, m)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Close()
	if response.Status < 200 || response.Status > 299 {
		return fmt.Errorf("the target answered with status %d", response.Status)
	}
	return nil
}

func (s *Service) post(ctx context.Context, m *message) (*web.Response, error) {
	key, err := s.signingKey(ctx, m.queue)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.target.Webhook(), bytes.NewReader(m.body))
	if err != nil {
		return nil, err
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "ledge")
	request.Header.Set("Webhook-Id", m.id)
	request.Header.Set("Webhook-Timestamp", now)
	request.Header.Set("Webhook-Signature", sign(key, m.id, now, m.body))
	answer, err := s.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	_, _ = io.CopyN(io.Discard, answer.Body, maxAnswerBytes) // only the status counts
	return &web.Response{Status: answer.StatusCode}, nil
}

// run calls a script's fetch handler. No client can set request.ledge, so by that the script knows an event.
func (s *Service) run(ctx context.Context, m *message) (*web.Response, error) {
	e := m.event
	if e.Depth >= maxDepth {
		return nil, errLoop
	}
	ctx = notify.WithCause(ctx, notify.Cause{Principal: "script:" + m.target.Script(), Depth: e.Depth + 1})
	result, err := s.Scripts.Run(ctx, invoke.Call{
		Script: m.target.Script(),
		Bucket: &invoke.BucketEvent{Bucket: e.Bucket, Key: e.Key, Operation: "Notification"},
		Request: &web.Request{
			Method: http.MethodPost, Scheme: "https", Host: "events.invalid", Path: "/",
			Header: web.Header{{Name: "content-type", Value: "application/json"}, {Name: "webhook-id", Value: m.id}},
			Body:   web.NewBuffer(m.body), Length: int64(len(m.body)),
		},
	})
	return result.Response, err
}
