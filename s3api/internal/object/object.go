// Package object serves the operations on whole objects and their tags.
package object

import (
	"context"
	"strings"

	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// Put serves PutObject.
func Put(ctx context.Context, c *call.Call) (*web.Response, error) {
	write, err := writeOf(c)
	if err != nil {
		return nil, err
	}
	content := c.Content()
	// As on AWS, an object gets a checksum even if its writer sends none. But that
	// would tell of bytes that only the customer's key should.
	if content.Hash.Algorithm == checksum.None && write.Encryption.Key == nil {
		content.Hash.Algorithm = checksum.CRC64NVME
	}
	return c.Session.Put(ctx, content, write)
}

func writeOf(c *call.Call) (pipeline.Write, error) {
	if id := c.Params.Get("versionId"); id != "" {
		return pipeline.Write{}, s3err.Argument("versionId", id, "A write makes a new version, and cannot name one.")
	}
	return pipeline.WriteOf(c.Header)
}

// Get serves GetObject and HeadObject.
func Get(ctx context.Context, c *call.Call) (*web.Response, error) {
	overrides, err := headerOverrides(c)
	if err != nil {
		return nil, err
	}
	read, err := readOf(c)
	if err != nil {
		return nil, err
	}
	response, err := c.Session.Get(ctx, read)
	if err != nil {
		return nil, err
	}
	for _, f := range overrides {
		response.Header.Set(f.Name, f.Value)
	}
	return response, nil
}

func readOf(c *call.Call) (read pipeline.Read, err error) {
	const encryption = "x-amz-server-side-encryption"
	if value := c.Header.Get(encryption); value != "" {
		return read, s3err.Argument(encryption, value, "The header applies only to writes.")
	}
	read = pipeline.ReadOf(c.Request)
	if read.CustomerKey, err = pipeline.CustomerKeyOf(c.Header); err != nil || !c.Params.Has("partNumber") {
		return read, err
	}
	if read.Range != "" {
		return read, s3err.New(s3err.InvalidRequest, "A read can have a Range or a partNumber, not both.")
	}
	read.Part, err = c.PartNumber()
	return read, err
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
	return c.Session.Delete(ctx, pipeline.DeleteConditionsOf(c.Header))
}
