package lint

import (
	"strings"
	"testing"
)

const (
	fiber       = "github.com/gofiber/fiber/v2"
	fasthttp    = "github.com/valyala/fasthttp"
	badger      = "github.com/dgraph-io/badger/v4"
	reedsolomon = "github.com/klauspost/reedsolomon"
)

// A trap is a set of a library's functions, methods or fields that look right and are not.
type trap struct {
	library string
	names   string // separated by spaces: Func, or Type.Member
	why     string
}

func traps() []trap {
	const (
		buffers    = "holds a whole body in memory, of any size, and may inflate it"
		rewrites   = "cleans or decodes the target, which changes keys: split the raw request URI"
		cannotFail = "cannot fail, so a broken body ends as if it were whole: use SetBodyStream"
		wholeWrite = "spans the whole response and cuts healthy transfers: renew a deadline on each write"
	)
	return []trap{
		{fiber, "Ctx.Body Ctx.BodyRaw Ctx.BodyParser Ctx.FormValue Ctx.FormFile Ctx.MultipartForm", buffers},
		{fiber, "Ctx.Path Ctx.Params Ctx.AllParams Ctx.Query Ctx.Queries Ctx.QueryParser Config.UnescapePath", rewrites},
		{fiber, "Ctx.Get", "gives only the first of repeated headers, in memory that the next request reuses"},
		{fiber, "Ctx.Hostname Ctx.Protocol Ctx.BaseURL Ctx.Secure Ctx.IPs", "believes X-Forwarded headers from anyone"},
		{fiber, "Ctx.SendStatus", "writes the status text as the body: use Status"},
		{fiber, "Ctx.Write Ctx.WriteString Ctx.Writef", "holds the whole response in memory"},
		{fiber, "Ctx.UserContext", "is not cancelled when the client goes away"},
		{fiber, "Config.WriteTimeout", wholeWrite},
		{fiber, "Config.DisableHeaderNormalizing", "makes look-ups of request headers case-sensitive"},

		{fasthttp, "Request.Body Request.BodyUncompressed Request.MultipartForm Request.PostArgs", buffers},
		{fasthttp, "RequestCtx.PostBody RequestCtx.PostArgs RequestCtx.FormValue RequestCtx.FormFile RequestCtx.MultipartForm", buffers},
		{fasthttp, "URI.Path URI.QueryArgs RequestCtx.Path RequestCtx.QueryArgs", rewrites},
		{fasthttp, "RequestCtx.SetBodyStreamWriter Response.SetBodyStreamWriter NewStreamReader", cannotFail},
		{fasthttp, "RequestCtx.Done RequestCtx.Err", "fires when shutdown starts, and never when the client goes away"},
		{fasthttp, "Server.ContinueHandler", "can only answer a bare 417: use ExpectHandler"},
		{fasthttp, "Server.WriteTimeout", wholeWrite},

		{badger, "Open", "makes readers wait for writers: use OpenManaged"},
		{badger, "DB.Sync", "syncs only the newest log: durability is the journal's job"},
		{badger, "DB.Backup DB.NewStream", "takes a snapshot for each worker, and so tears transactions"},
		{badger, "DB.DropPrefix", "fails unrelated writes while it runs"},
		{badger, "DB.VerifyChecksum", "can panic on the corruption that it looks for"},
		{badger, "Entry.WithTTL", "hides a record and tells nobody"},

		{reedsolomon, "Encoder.Split", "zeroes the spare capacity of its input, which may be a neighbour's"},
		{reedsolomon, "NewStream NewStreamC", "has no checksums and takes 4 MiB a shard"},
	}
}

func TestNoTrapIsUsedAndStorageStaysBehindItsSeam(t *testing.T) {
	c := newChecker(t)
	if len(c.ours) == 0 {
		t.Fatal("found no packages")
	}
	for _, pkg := range c.ours {
		for _, fault := range c.faults(t, pkg.ImportPath, pkg.sources(t)) {
			t.Error(fault)
		}
	}
}

func TestCallRulesCatchViolations(t *testing.T) {
	c := newChecker(t)
	for _, x := range []struct{ pkg, imported, code, want string }{
		{"gateway/internal/edge", fiber, "func f(c *lib.Ctx) { c.Status(200) }", ""},
		{"gateway/internal/edge", fiber, "func f(c *lib.Ctx) { _ = c.Body() }", "a.go:3:28: Body holds a whole body"},
		{"gateway/internal/edge", fiber, "type w struct{ *lib.Ctx }; var _ = w.Hostname", "X-Forwarded"},
		{"gateway/internal/edge", fiber, "func f(c *lib.Ctx) { c.Context().URI().Path() }", "changes keys"},
		{"gateway/internal/edge", fiber, "var _ = lib.Config{WriteTimeout: 1}", "healthy transfers"},
		{"kvstore/internal/index", badger, "func f(db *lib.DB) { _ = db.Sync() }", "journal's job"},
		{"blobstore", reedsolomon, "func f(e lib.Encoder) { _, _ = e.Split(nil) }", "spare capacity"},
		{"blobstore/internal/segment", "os", `var _ = lib.Remove("x")`, "internal/vfs"},
		{"kvstore", "os", "func f(file *lib.File) { _ = file.Sync() }", "internal/vfs"},
		{"internal/drive", "path/filepath", `var _, _ = lib.Glob("*")`, "internal/vfs"},
		{"internal/drive", "os", "var _, _ = lib.ErrNotExist, lib.Getpid()", ""},
		{"kvstore/internal/index", "os", `var _ = lib.RemoveAll("x")`, ""},
	} {
		source := "package p\nimport lib \"" + x.imported + "\"\n" + x.code
		got := strings.Join(c.faults(t, module+"/"+x.pkg, map[string]string{"a.go": source}), "\n")
		if (got == "") != (x.want == "") || !strings.Contains(got, x.want) {
			t.Errorf("%s in %s: got %q, want %q", x.code, x.pkg, got, x.want)
		}
	}
}
