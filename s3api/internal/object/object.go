// Package object serves the operations on whole objects and their tags.
package object

import (
	"context"
	"strings"

	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// Put serves PutObject.
func Put(ctx context.Context, c *call.Call) (*web.Response, error) {
	write, err := pipeline.WriteOf(c.Header)
	if err != nil {
		return nil, err
	}
	return c.Session.Put(ctx, c.Content(), write)
}

// Get serves GetObject and HeadObject.
func Get(ctx context.Context, c *call.Call) (*web.Response, error) {
	overrides, err := headerOverrides(c)
	if err != nil {
		return nil, err
	}
	response, err := c.Session.Get(ctx, pipeline.ReadOf(c.Request))
	if err != nil {
		return nil, err
	}
	for _, f := range overrides {
		response.Header.Set(f.Name, f.Value)
	}
	return response, nil
}

// headerOverrides returns the headers that response-* parameters replace. They
// need a signature, or a link could have any public file rendered as a page.
func headerOverrides(c *call.Call) (overrides web.Header, err error) {
	for _, p := range c.Params {
		switch p.Name {
		case "response-content-type", "response-content-language", "response-content-disposition",
			"response-content-encoding", "response-cache-control", "response-expires":
		default:
			continue
		}
		if c.Caller.Anonymous() {
			return nil, s3err.New(s3err.InvalidRequest, "Only a signed request can use %s.", p.Name)
		}
		if err := call.CheckHeaderValue(p); err != nil {
			return nil, err
		}
		overrides.Add(strings.TrimPrefix(p.Name, "response-"), p.Value)
	}
	return overrides, nil
}

// Delete serves DeleteObject.
func Delete(ctx context.Context, c *call.Call) (*web.Response, error) {
	return c.Session.Delete(ctx, pipeline.ConditionsOf(c.Header))
}
