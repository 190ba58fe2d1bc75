package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/bench/internal/target"
)

// The transform is the script's own, so every byte enters its runner.
const echoScript = `export default {
	fetch: (request) => new Response(request.body.pipeThrough(new TransformStream({
		transform(chunk, controller) { controller.enqueue(chunk); },
	}))),
};`

// stream echoes two sizes of body through a TransformStream, to show that memory does not follow size.
func (r *run) stream(ctx context.Context) error {
	if err := r.server.Restart(ctx); err != nil { // leaves few runners to watch
		return err
	}
	if err := r.server.Deploy(ctx, map[string]string{"echo.js": echoScript}, "echo.js"); err != nil {
		return err
	}
	for _, size := range []int64{int64(r.objects) * mib / 16, int64(r.objects) * mib} {
		var watches []func() (target.Memory, error)
		for _, runner := range r.server.Process().Children() {
			watches = append(watches, runner.Watch())
		}
		began := time.Now()
		err := r.echo(ctx, size)
		elapsed := time.Since(began)
		var most int64
		for _, finish := range watches {
			peak, _ := finish() // an unused runner may have been given back
			most = max(most, peak.Anonymous)
		}
		if err != nil {
			return fmt.Errorf("echo: %w", err)
		}
		stage := fmt.Sprintf("%g MiB through a TransformStream", float64(size)/mib)
		r.note(stage, float64(size)/mib/elapsed.Seconds(), "MiB/s")
		r.note(stage, float64(most)/mib, "MiB anonymous in the runner")
	}
	return nil
}

func (r *run) echo(ctx context.Context, size int64) error {
	noise := func() io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.server.URL.String(), noise())
	if err != nil {
		return err
	}
	request.Host, request.ContentLength = scriptURL(r.server, "echo").Host, size
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	sent, received := xxh3.New(), xxh3.New()
	if _, err := io.Copy(received, response.Body); err != nil {
		return err
	}
	if _, err := io.Copy(sent, noise()); err != nil || sent.Sum64() != received.Sum64() {
		return errors.Join(err, fmt.Errorf("the answer (%s) differs from what was sent", response.Status))
	}
	return nil
}
