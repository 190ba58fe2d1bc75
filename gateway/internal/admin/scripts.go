package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/invoke"
)

// maxDeployBytes fits the largest bundle, though JSON may spell a byte with six.
const maxDeployBytes = 6*functions.MaxBundleBytes + maxBodyBytes

func (a *API) listScripts(ctx context.Context, _ call) (any, error) {
	scripts, err := a.Scripts.List(ctx)
	if err != nil {
		return nil, err
	}
	return a.describeScripts(ctx, scripts...)
}

// deploy checks every name first, so that a misspelt one changes nothing.
func (a *API) deploy(ctx context.Context, c call) (any, error) {
	var d adminapi.Deployment
	if err := c.decode(&d, maxDeployBytes); err != nil {
		return nil, err
	}
	if err := a.checkAttachment(ctx, d); err != nil {
		return nil, err
	}
	if err := a.resolveBindings(ctx, d.DeployOptions, c.caller.User); err != nil {
		return nil, err
	}

	var created []string
	script, err := a.Scripts.Publish(ctx, c.names[0], functions.Draft{Code: d.Bundle, Settings: d.DeployOptions, Prepare: func() (err error) {
		created, err = a.provision(ctx, d.Bindings, c.caller.User)
		return err
	}})
	if errors.Is(err, functions.ErrInvalid) {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	if err != nil {
		return nil, err
	}
	a.Log.Info("script deployed", "script", script.Name, "version", script.Version)

	if d.Bucket != "" {
		if _, err := a.attachTo(ctx, d.Bucket, adminapi.Attachment{Script: script.Name, Anonymous: d.Anonymous}); err != nil {
			return nil, fmt.Errorf("%s was deployed, but not attached: %w", script.Name, err)
		}
	}
	described, err := a.script(ctx, script.Name)
	described.Created = created
	return described, err
}

// checkAttachment requires a bucket that exists, or that the deploy will create.
func (a *API) checkAttachment(ctx context.Context, d adminapi.Deployment) (err error) {
	bound := slices.ContainsFunc(d.Bindings, func(b functions.Binding) bool { return b.Bucket == d.Bucket })
	switch {
	case d.Bucket == "" && d.Anonymous:
		err = refuse(http.StatusBadRequest, "anonymous applies only to a script attached to a bucket")
	case d.Bucket != "" && !bound:
		_, err = a.bucket(ctx, d.Bucket)
	}
	return err
}

func (a *API) attach(ctx context.Context, c call) (any, error) {
	var attachment adminapi.Attachment
	if err := c.decode(&attachment, maxBodyBytes); err != nil {
		return nil, err
	}
	return a.attachTo(ctx, c.names[0], attachment)
}

func (a *API) attachTo(ctx context.Context, bucket string, attachment adminapi.Attachment) (adminapi.Bucket, error) {
	a.attaching.Lock()
	defer a.attaching.Unlock()
	if _, err := a.script(ctx, attachment.Script); err != nil {
		return adminapi.Bucket{}, err
	}
	return a.configure(ctx, bucket, func(config *blobstore.BucketConfig) error {
		config.Script = &blobstore.Attachment{Name: attachment.Script, Anonymous: attachment.Anonymous}
		return nil
	})
}

func (a *API) detach(ctx context.Context, c call) (any, error) {
	bucket, script := c.names[0], c.query.Get("script")
	return a.configure(ctx, bucket, func(config *blobstore.BucketConfig) error {
		if script != "" && (config.Script == nil || config.Script.Name != script) {
			return refuse(http.StatusConflict, "the script %.80q is not attached to %s", script, bucket)
		}
		config.Script = nil
		return nil
	})
}

func (a *API) deleteScript(ctx context.Context, c call) (any, error) {
	a.attaching.Lock()
	defer a.attaching.Unlock()
	script, err := a.script(ctx, c.names[0])
	if err != nil {
		return nil, err
	}
	if len(script.Buckets) > 0 {
		return nil, refuse(http.StatusConflict, "%s is attached to bucket %s: detach it first", script.Name, strings.Join(script.Buckets, ", "))
	}
	if err := a.Scripts.Delete(ctx, script.Name); err != nil {
		return nil, err
	}
	a.Log.Info("script deleted", "script", script.Name)
	return script, nil
}

func (a *API) script(ctx context.Context, name string) (adminapi.Script, error) {
	script, err := a.Scripts.Get(ctx, name)
	if errors.Is(err, invoke.ErrNoScript) {
		err = refuse(http.StatusNotFound, "there is no script named %.80q", name)
	}
	if err != nil {
		return adminapi.Script{}, err
	}
	described, err := a.describeScripts(ctx, script)
	if err != nil {
		return adminapi.Script{}, err
	}
	return described[0], nil
}

func (a *API) describeScripts(ctx context.Context, scripts ...functions.Script) ([]adminapi.Script, error) {
	buckets, err := a.Blobs.Buckets(ctx)
	if err != nil {
		return nil, err
	}
	attached := map[string][]string{}
	for _, b := range buckets {
		if script := b.Config.Script; script != nil {
			attached[script.Name] = append(attached[script.Name], b.Name)
		}
	}
	list := make([]adminapi.Script, len(scripts))
	for i, s := range scripts {
		list[i] = adminapi.Script{Script: s, URL: a.Public.ScriptURL(s.Name), Buckets: append([]string{}, attached[s.Name]...)}
	}
	return list, nil
}
