// Package crossorigin serves a bucket's CORS configuration and its preflights.
package crossorigin

import (
	"context"
	"errors"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/cors"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const root = "CORSConfiguration"

type ruleElement struct {
	ID                                                        string
	AllowedOrigin, AllowedMethod, AllowedHeader, ExposeHeader []string
	MaxAgeSeconds                                             *int

	Unknown []struct{} `xml:",any"`
}

// Put serves PutBucketCors.
func Put(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct{ CORSRule []ruleElement }
	if err := c.ReadXML(root, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	var rules []cors.Rule
	for i, e := range document.CORSRule {
		if len(e.Unknown) > 0 {
			return nil, s3err.New(s3err.MalformedXML, "Rule %d may have only the elements ID, AllowedOrigin, "+
				"AllowedMethod, AllowedHeader, ExposeHeader and MaxAgeSeconds.", i+1)
		}
		rules = append(rules, cors.Rule{
			ID: e.ID, Origins: trimmed(e.AllowedOrigin), Methods: trimmed(e.AllowedMethod),
			Headers: trimmed(e.AllowedHeader), Expose: trimmed(e.ExposeHeader), MaxAge: e.MaxAgeSeconds,
		})
	}
	if err := cors.Check(rules); errors.Is(err, cors.ErrIncomplete) {
		return nil, s3err.New(s3err.MalformedXML, "%v", err)
	} else if err != nil {
		return nil, s3err.New(s3err.InvalidRequest, "%v", err)
	}
	return c.Configure(ctx, call.OK(), func(config *blobstore.BucketConfig) { config.CORS = rules })
}

// trimmed removes the indentation that an editor may have put around values.
func trimmed(values []string) []string {
	for i, value := range values {
		values[i] = strings.TrimSpace(value)
	}
	return values
}

// Delete serves DeleteBucketCors.
func Delete(ctx context.Context, c *call.Call) (*web.Response, error) {
	return c.Configure(ctx, call.NoContent(), func(config *blobstore.BucketConfig) { config.CORS = nil })
}

// Get serves GetBucketCors.
func Get(_ context.Context, c *call.Call) (*web.Response, error) {
	rules := c.Session.Bucket.Config.CORS
	if len(rules) == 0 {
		return nil, s3err.New(s3err.NoSuchCORSConfiguration, "The bucket has no CORS configuration.")
	}
	w := xmlio.NewWriter(root)
	each := func(element string, values []string) {
		for _, value := range values {
			w.Text(element, value)
		}
	}
	for _, rule := range rules {
		w.Open("CORSRule")
		w.Optional("ID", rule.ID)
		each("AllowedOrigin", rule.Origins)
		each("AllowedMethod", rule.Methods)
		each("AllowedHeader", rule.Headers)
		each("ExposeHeader", rule.Expose)
		if rule.MaxAge != nil {
			w.Int("MaxAgeSeconds", int64(*rule.MaxAge))
		}
		w.Close("CORSRule")
	}
	return w.Response(), nil
}

// Preflight answers an OPTIONS request by a bucket's rules.
func Preflight(rules []cors.Rule, r *web.Request) (*web.Response, error) {
	response, err := cors.Preflight(rules, r)
	switch {
	case errors.Is(err, cors.ErrForbidden):
		return nil, s3err.New(s3err.AccessForbidden, "%v", err)
	case err != nil:
		return nil, s3err.New(s3err.BadRequest, "%v", err)
	default:
		return response, nil
	}
}
