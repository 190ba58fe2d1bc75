package host

import (
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/ledgestore/ledge/functions/internal/coding"
	"github.com/ledgestore/ledge/internal/web"
)

// download is one fetch, and then the body of its answer. Both bodies may be
// streaming at once, so the request's is held until the answer's is closed. It
// is stopped when its exchange ends, unless the script has answered with it.
type download struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	fetcher Fetcher
	direct  bool // to the script's bucket, which wants bodies unwrapped and is done with them when it answers
	request *web.Request
	upload  *upload

	spare   func() bool // from the exchange's end
	body    io.ReadCloser
	closing sync.Once
	onClose func()
}

func (d *download) run(exchange context.Context) (*web.Response, error) {
	d.spare = context.AfterFunc(exchange, func() { d.stop(context.Cause(exchange)) })
	if d.direct {
		defer d.spare()
		defer d.upload.Close()
		return d.fetcher(d.ctx, d.request)
	}
	if d.request.Body != nil {
		d.upload.source, d.request.Body = d.request.Body, d.upload
	}
	response, err := d.fetcher(d.ctx, d.request)
	if err != nil || response.Body == nil || response.Status == http.StatusSwitchingProtocols {
		_ = d.Close() // it cannot fail
		return response, err
	}
	d.body, response.Body = response.Body, d
	beneath := coding.Beneath(d.body)
	if _, whole := beneath.(*web.Buffer); whole {
		_ = d.upload.Close() // nothing is left that could want it
	}
	context.AfterFunc(d.ctx, func() { interrupt(beneath) })
	return response, nil
}

// interrupt fails any read that is waiting for another script's body.
func interrupt(body io.Reader) {
	switch b := body.(type) {
	case *stream:
		_ = b.Close() // it cannot fail
	case *download:
		b.stop(errAborted)
	case interface{ Interrupt() }: // on another node
		b.Interrupt()
	}
}

func (d *download) Read(p []byte) (int, error) {
	if d.ctx.Err() != nil {
		return 0, context.Cause(d.ctx)
	}
	return d.body.Read(p)
}

// WriteTo keeps the body's own way to a socket, if it has one.
func (d *download) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, d.body) }

// keep lets the download outlive its exchange, with any that it is sending on.
func (d *download) keep() {
	d.spare()
	if source, ok := coding.Beneath(d.upload.source).(*download); ok && !d.upload.content.borrowed {
		source.keep()
	}
}

// Close may be called under the exchange's lock, which closing either body may need.
func (d *download) Close() error {
	d.closing.Do(func() {
		d.spare()
		d.stop(errAborted)
		go func() {
			_ = d.upload.Close() // it cannot fail
			if d.body != nil {
				_ = d.body.Close() // it was only read from
			}
		}()
		if d.onClose != nil {
			d.onClose()
		}
	})
	return nil
}

// upload is the body of a fetch. Unlike the body inside, it may be closed at any
// time from anywhere: the last read to return lets go of that.
type upload struct {
	content *handle
	source  io.ReadCloser // content's body, or what that decodes
	release func()

	mu              sync.Mutex
	reading, closed bool
}

// Guard returns body as one that may be closed at any time, from anywhere.
func Guard(body io.ReadCloser) io.ReadCloser {
	switch body.(type) {
	case *upload, *loan:
		return body
	}
	return &upload{content: &handle{body: body}, source: body, release: func() {}}
}

func (u *upload) Read(p []byte) (int, error) {
	if u.setReading(true) {
		return 0, io.ErrClosedPipe
	}
	n, err := u.source.Read(p)
	if u.setReading(false) {
		u.letGo()
	}
	return n, err
}

func (u *upload) setReading(reading bool) (closed bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.reading = reading
	return u.closed
}

func (u *upload) Close() error {
	u.mu.Lock()
	again, reading := u.closed, u.reading
	u.closed = true
	u.mu.Unlock()
	switch {
	case again:
	case reading:
		interrupt(coding.Beneath(u.source))
	default:
		u.letGo()
	}
	return nil
}

func (u *upload) letGo() {
	u.content.close()
	u.release()
}

// adopt makes the script's answer ready to be sent. It reports whether the body
// may still need the request's, in which case closing it delivers the exchange.
func (x *Exchange) adopt(r *web.Response, encoded bool) (streaming bool) {
	switch body := coding.Beneath(r.Body).(type) {
	case *stream:
		body.onClose, streaming = x.deliver, true
	case *download:
		body.keep()
		body.onClose, streaming = x.deliver, true
	}
	switch {
	case !r.Header.Has("content-encoding"), r.Status == http.StatusSwitchingProtocols:
	case x.call.Bucket == nil && x.call.Depth == 0: // S3 clients and calling scripts get what the header says
		x.world.Coder().EncodeFor(x.call.Request.Header, r, encoded)
	default:
		x.world.Coder().Encode(r, encoded)
	}
	return streaming
}
