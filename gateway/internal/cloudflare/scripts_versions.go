package cloudflare

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/access"
)

const codeSecretsChanged = 10220

// annotations is a functions.Note as Cloudflare spells it.
type annotations struct {
	Message string `json:"workers/message,omitempty"`
	Tag     string `json:"workers/tag,omitempty"`
}

// share is a version's part of a deployment's traffic.
type share struct {
	Version    string  `json:"version_id"`
	Percentage float64 `json:"percentage"`
}

func (a *API) versionRoutes() []route {
	return []route{
		{http.MethodPut, scriptPath, a.putScript},
		{http.MethodPost, scriptPath + "/versions", a.ofScript(a.addVersion)},
		{http.MethodGet, scriptPath + "/versions", a.listVersions},
		{http.MethodGet, scriptPath + "/versions/*", a.getVersion},
		{http.MethodGet, scriptPath + "/deployments", a.listDeployments},
		{http.MethodPost, scriptPath + "/deployments", a.ofScript(a.addDeployment)},
	}
}

// publish answers with what describe says of the new version. The time that it
// gives for starting the code includes storing it.
func (a *API) publish(ctx context.Context, c call, standby bool, describe func(functions.Release) fields) (any, error) {
	d, err := a.draft(c)
	if err != nil {
		return nil, err
	}
	d.Standby = standby
	began := time.Now()
	release, err := a.Deployer.Publish(ctx, c.names[0], c.caller.User, d)
	answer := describe(release)
	answer["startup_time_ms"] = time.Since(began).Milliseconds()
	return answer, err
}

func (a *API) putScript(ctx context.Context, c call) (any, error) {
	return a.publish(ctx, c, false, func(r functions.Release) fields {
		return fields{"id": r.Name, "etag": r.Version, "deployment_id": strings.ReplaceAll(r.Version, "-", "")}
	})
}

func (a *API) addVersion(ctx context.Context, c call, _ functions.Script) (any, error) {
	return a.publish(ctx, c, true, describeVersion)
}

// describeVersion names root as the author, since no other user can deploy.
func describeVersion(r functions.Release) fields {
	return fields{
		"id": r.Version, "number": r.Number, "annotations": annotations(r.Note),
		"metadata": fields{"created_on": r.Created, "source": source, "author_email": access.RootUser, "has_preview": false},
		"resources": fields{
			"bindings":       append([]functions.Binding{}, r.Bindings...),
			"script":         fields{"etag": r.CodeID, "last_deployed_from": source},
			"script_runtime": runtimeOf(r),
		},
	}
}

func (a *API) listVersions(ctx context.Context, c call) (any, error) {
	releases, err := a.Scripts.Versions(ctx, c.names[0])
	if err != nil {
		return nil, err
	}
	items := each(releases, describeVersion)
	if c.query.Get("deployable") == "true" { // which all are, and which is not paged
		return fields{"items": items}, nil
	}
	p, err := numbered(c, items)
	return page{fields{"items": p.result}, p.info}, err
}

func (a *API) getVersion(ctx context.Context, c call) (any, error) {
	r, err := a.Scripts.Version(ctx, c.names[0], c.names[1])
	return describeVersion(r), err
}

func describeDeployment(d functions.Deployment) fields {
	return fields{
		"id": d.ID, "created_on": d.Created, "source": source, "author_email": access.RootUser, "strategy": "percentage",
		"annotations": annotations{Message: d.Message}, "versions": []share{{d.Version, 100}},
	}
}

func (a *API) listDeployments(ctx context.Context, c call) (any, error) {
	deployments, err := a.Scripts.Deployments(ctx, c.names[0])
	return fields{"deployments": each(deployments, describeDeployment)}, err
}

func (a *API) addDeployment(ctx context.Context, c call, live functions.Script) (any, error) {
	var body struct {
		Versions    []share
		Annotations annotations
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if len(body.Versions) != 1 || body.Versions[0].Percentage != 100 {
		return nil, refuse(http.StatusBadRequest, codeParameter, "gradual deployments are not supported: give one version 100%% of the traffic")
	}
	version := body.Versions[0].Version
	if c.query.Get("force") != "true" {
		if err := a.checkRollback(ctx, live, version); err != nil {
			return nil, err
		}
	}
	d, err := a.Scripts.Activate(ctx, live.Name, version, body.Annotations.Message)
	return describeDeployment(d), err
}

// checkRollback keeps a replaced secret from coming back unnoticed. wrangler
// reads the names from the end of the message, and asks whether to go on.
func (a *API) checkRollback(ctx context.Context, live functions.Script, version string) error {
	target, err := a.Scripts.Version(ctx, live.Name, version)
	if err != nil || target.Number >= live.Number {
		return err
	}
	changed, err := a.Scripts.ChangedSecrets(ctx, live.Name, version)
	if err != nil || len(changed) == 0 {
		return err
	}
	return refuse(http.StatusBadRequest, codeSecretsChanged,
		"This rollback needs ?force=true. The following secrets have changed: %s", strings.Join(changed, ", "))
}
