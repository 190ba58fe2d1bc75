package admin

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/cluster/lock"
	"github.com/ledgestore/ledge/internal/invoke"
)

func (a *API) listScripts(ctx context.Context, _ call) (any, error) {
	scripts, err := a.Scripts.List(ctx)
	if err != nil {
		return nil, err
	}
	return a.describeScripts(ctx, scripts...)
}

func (a *API) getScript(ctx context.Context, c call) (any, error) { return a.script(ctx, c.names[0]) }

// scriptError gives its status to an error of the functions package.
func scriptError(err error) error {
	switch {
	case errors.Is(err, functions.ErrInvalid):
		return refuse(http.StatusBadRequest, "%v", err)
	case errors.Is(err, invoke.ErrNoScript), errors.Is(err, functions.ErrNoVersion), errors.Is(err, functions.ErrNoSecret):
		return refuse(http.StatusNotFound, "%v", err)
	case errors.Is(err, functions.ErrTooManyTails):
		return refuse(http.StatusTooManyRequests, "%v", err)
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

// lockAttachments keeps a script from being deleted while it is being attached.
// Were that to happen, the bucket would fail closed until it was detached.
func (a *API) lockAttachments(ctx context.Context) (release func(), err error) {
	return lock.Take(ctx, a.Meta, "attachments")
}

func (a *API) attachTo(ctx context.Context, bucket string, attachment adminapi.Attachment) (adminapi.Bucket, error) {
	release, err := a.lockAttachments(ctx)
	if err != nil {
		return adminapi.Bucket{}, err
	}
	defer release()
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
	release, err := a.lockAttachments(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	script, err := a.script(ctx, c.names[0])
	if err != nil {
		return nil, err
	}
	if len(script.Buckets) > 0 {
		return nil, refuse(http.StatusConflict, "%s is attached to bucket %s: detach it first", script.Name, strings.Join(script.Buckets, ", "))
	}
	if err := a.checkNoEventsFor(ctx, script.Name); err != nil {
		return nil, err
	}
	// Routes go first: were they left behind, a later script of the name would get their requests.
	// Its own host is reset last, or a script that had it switched off would be open to all meanwhile.
	if err := a.Routes.Set(ctx, script.Name, adminapi.Routing{Routes: []string{}, Domains: []string{}}, ""); err != nil {
		return nil, err
	}
	if err := a.Scripts.Delete(ctx, script.Name); err != nil {
		return nil, scriptError(err)
	}
	a.Log.Info("script deleted", "script", script.Name)
	return script, a.Routes.Forget(ctx, script.Name)
}

// checkNoEventsFor refuses to strand a rule, whose backlog would grow until it stopped its bucket's writes.
func (a *API) checkNoEventsFor(ctx context.Context, script string) error {
	buckets, err := a.Blobs.Buckets(ctx)
	for _, b := range buckets {
		for _, rule := range b.Config.Notify {
			if rule.Target.Script() == script {
				return refuse(http.StatusConflict, "%s gets the events of bucket %s: remove the rule %q first", script, b.Name, rule.ID)
			}
		}
	}
	return err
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
		if list[i].Routing, err = a.Routes.Of(ctx, s.Name); err != nil {
			return nil, err
		}
	}
	return list, nil
}
