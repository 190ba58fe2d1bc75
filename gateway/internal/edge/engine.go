package edge

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"
)

// methods lists what a request may use, the commonest first. Those after PATCH
// mean nothing to S3 and are there for scripts.
func methods() []string {
	return []string{
		"GET", "HEAD", "PUT", "POST", "DELETE", "OPTIONS", "PATCH",
		"QUERY", "PURGE", "SEARCH", "REPORT", "LINK", "UNLINK",
		"PROPFIND", "PROPPATCH", "MKCOL", "MKCALENDAR", "COPY", "MOVE", "LOCK", "UNLOCK",
	}
}

func knownMethod(method []byte) bool { return slices.Contains(methods(), string(method)) }

// newEngine configures Fiber to parse and frame, and nothing else. Every hook
// finds its state on the connection.
func newEngine(limits Limits) *fasthttp.Server {
	app := fiber.New(fiber.Config{
		RequestMethods:               methods(),
		CaseSensitive:                true,
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		DisableDefaultContentType:    true,
		Concurrency:                  maxConnections,
		ReadBufferSize:               maxHeadBytes,
		WriteBufferSize:              writeBufferBytes,
		ReadTimeout:                  limits.Head,
		IdleTimeout:                  limits.Idle,

		// When bodies stream this limits nothing. It is how much is read before
		// the handler runs, under the deadline for the head.
		BodyLimit: 1,
	})
	// One handler for everything: Fiber's router would clean and decode paths.
	app.Use(func(c *fiber.Ctx) error {
		handle(c.Context())
		return nil
	})

	server, route := app.Server(), app.Handler()
	server.Handler = func(ctx *fasthttp.RequestCtx) {
		if knownMethod(ctx.Method()) {
			route(ctx)
		} else {
			handle(ctx) // refused there; Fiber would answer in plain text
		}
	}
	server.HeaderReceived = expectLarge
	server.ExpectHandler = expect
	server.ErrorHandler = malformed
	server.ConnState = func(c net.Conn, state fasthttp.ConnState) {
		if state == fasthttp.StateIdle {
			ours(c).rest()
		}
	}
	server.KeepHijackedConns = true
	server.LazyRequestTime = true
	server.SecureErrorLogMessage = true
	return server
}

func ours(c net.Conn) *conn {
	wrapped, _ := c.(*conn) // the server is given no other kind
	return wrapped
}

func handle(ctx *fasthttp.RequestCtx) {
	c := ours(ctx.Conn())
	if c.exchange == nil {
		if refusal := c.begin(ctx); refusal != nil {
			c.socket.allowRead(lingerTime) // fasthttp drains a short body to keep the connection
			c.send(ctx, refusal)
			return
		}
	}
	c.send(ctx, c.respond(ctx))
}

// malformed answers what could not be parsed, without echoing any of it.
func malformed(ctx *fasthttp.RequestCtx, err error) {
	c := ours(ctx.Conn())
	c.socket.linger = true
	if c.started.IsZero() {
		c.started = time.Now()
	}

	status, code, message := http.StatusBadRequest, "BadRequest", "The request is not valid HTTP/1.1."
	var network net.Error
	switch {
	case errors.As(err, new(*fasthttp.ErrSmallBuffer)):
		code = "RequestHeaderSectionTooLarge"
		message = fmt.Sprintf("The request line and headers exceed %d bytes.", maxHeadBytes)
	case errors.As(err, &network) && network.Timeout():
		status, code, message = http.StatusRequestTimeout, "RequestTimeout", "The request did not arrive in time."
	case isCutShort(err):
		code, message = "IncompleteBody", "The request ended before its body."
	}
	c.send(ctx, c.refuse(status, code, message))
}
