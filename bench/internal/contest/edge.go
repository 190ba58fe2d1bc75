package contest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"strings"

	"github.com/ledgestore/ledge/bench/internal/target"
)

const (
	edgeConnections = 32

	helloScript = `export default { fetch: () => new Response("hello") };`

	honoScript = `import { Hono } from "hono";
const app = new Hono();
app.get("/", (c) => c.text("home"));
app.get("/users/:id", (c) => c.json({ id: c.req.param("id") }));
export default app;`

	headerScript = `export default {
	async fetch(request) {
		const stored = await fetch(request);
		const response = new Response(stored.body, stored);
		response.headers.set("x-frame-options", "DENY");
		return response;
	},
};`
)

// Edge measures, under wrk, a public file against nginx, scripts against
// workerd, and a bucket with a script against one without.
func (c *Contest) Edge(ctx context.Context, ledge *target.Local) error {
	for _, program := range []string{"wrk", "nginx", "workerd", "esbuild"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("the edge needs %s on PATH", program)
		}
	}
	for _, step := range []func() error{
		func() error { return c.publicFile(ctx, ledge) },
		func() error { return c.script(ctx, ledge, "hello", helloScript, "/", "hello") },
		func() error { return c.script(ctx, ledge, "hono", honoScript, "/users/7", `{"id":"7"}`) },
		func() error { return c.attached(ctx, ledge, "attached-4k", 4<<10, edgeConnections) },
		func() error { return c.attached(ctx, ledge, "attached-64m", 64<<20, 4) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Contest) publicFile(ctx context.Context, ledge *target.Local) (err error) {
	ours, _, err := publish(ctx, ledge, target.LocalName, noise(4<<10))
	if err != nil {
		return err
	}
	theirs, err := startNginx(ctx, ours)
	if err != nil {
		return err
	}
	return errors.Join(c.race(ctx, "public-4k", edgeConnections, ours, theirs), theirs.server.Close())
}

// script gives both runtimes the same bundle. esbuild finds packages through NODE_PATH.
func (c *Contest) script(ctx context.Context, ledge *target.Local, name, source, path, want string) error {
	var complaint strings.Builder
	bundler := exec.CommandContext(ctx, "esbuild", "--bundle", "--format=esm", "--conditions=workerd,worker")
	bundler.Stdin, bundler.Stderr = strings.NewReader(source), &complaint
	code, err := bundler.Output()
	if err != nil {
		return fmt.Errorf("bundle %s: %w\n%s", name, err, &complaint)
	}
	if err := ledge.Deploy(ctx, map[string]string{name + ".js": string(code)}, name+".js"); err != nil {
		return err
	}
	ours := page{target.LocalName, ledge.Daemon, ledge.URL, &url.URL{Host: name + ".fn.localhost", Path: path}, []byte(want)}
	theirs, err := startWorkerd(ctx, ours, string(code))
	if err != nil {
		return err
	}
	return errors.Join(c.race(ctx, name, edgeConnections, ours, theirs), theirs.server.Close())
}

func (c *Contest) attached(ctx context.Context, ledge *target.Local, name string, size, connections int) error {
	content := noise(size)
	plain, _, err := publish(ctx, ledge, "no script", content)
	if err != nil {
		return err
	}
	scripted, bucket, err := publish(ctx, ledge, "script", content)
	if err != nil {
		return err
	}
	if err := ledge.Deploy(ctx, map[string]string{"headers.js": headerScript}, "headers.js", "--bucket", bucket); err != nil {
		return err
	}
	if err := scripted.hasHeader(ctx, "x-frame-options"); err != nil {
		return err
	}
	return c.race(ctx, name, connections, scripted, plain)
}

// publish puts a file on a new site.
func publish(ctx context.Context, ledge *target.Local, name string, content []byte) (_ page, bucket string, _ error) {
	b, err := ledge.NewBucket(ctx)
	if err != nil {
		return page{}, "", err
	}
	if err = b.Put(ctx, "file.bin", content); err == nil {
		_, err = ledge.Run(ctx, "bucket", "public", b.Name)
	}
	return page{name, ledge.Daemon, ledge.URL, &url.URL{Host: b.Name + ".web.localhost", Path: "/file.bin"}, content}, b.Name, err
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.Read(content) // never fails
	return content
}
