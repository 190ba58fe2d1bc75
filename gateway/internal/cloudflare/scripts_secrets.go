package cloudflare

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/functions"
)

// secretInfo is a secret without its value.
type secretInfo struct {
	Name string                `json:"name"`
	Kind functions.BindingKind `json:"type"`
}

type secretValue struct {
	secretInfo
	Text *string `json:"text"`
}

func (a *API) secretRoutes() []route {
	return []route{
		{http.MethodGet, scriptPath + "/secrets", a.ofScript(listSecrets)},
		{http.MethodPut, scriptPath + "/secrets", a.putSecret},
		{http.MethodDelete, scriptPath + "/secrets/*", a.deleteSecret},
		{http.MethodPatch, scriptPath + "/secrets-bulk", a.patchSecrets},
		{http.MethodPatch, workersPath + "/workers/*/versions/latest", a.stageSecrets},
	}
}

func listSecrets(_ context.Context, _ call, s functions.Script) (any, error) {
	list := []secretInfo{}
	for _, b := range s.Bindings {
		if b.Kind == functions.SecretBinding {
			list = append(list, secretInfo{b.Name, b.Kind})
		}
	}
	return list, nil
}

func (a *API) putSecret(ctx context.Context, c call) (any, error) {
	var s secretValue
	if err := c.decode(&s); err != nil {
		return nil, err
	}
	return s.secretInfo, a.setSecrets(ctx, c.names[0], map[string]*secretValue{s.Name: &s})
}

func (a *API) deleteSecret(ctx context.Context, c call) (any, error) {
	return nil, a.setSecrets(ctx, c.names[0], map[string]*secretValue{c.names[1]: nil})
}

func (a *API) patchSecrets(ctx context.Context, c call) (any, error) {
	var body struct{ Secrets map[string]*secretValue }
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	return fields{}, a.setSecrets(ctx, c.names[0], body.Secrets)
}

// stageSecrets makes a version that is not live, for `wrangler versions secret`.
func (a *API) stageSecrets(ctx context.Context, c call) (any, error) {
	var body struct {
		Env         map[string]*secretValue
		Annotations annotations
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	changes, err := secretChanges(body.Env)
	if err != nil {
		return nil, err
	}
	release, err := a.Scripts.StageSecrets(ctx, c.names[0], changes, functions.Note(body.Annotations))
	return describeVersion(release), err
}

func (a *API) setSecrets(ctx context.Context, script string, secrets map[string]*secretValue) error {
	changes, err := secretChanges(secrets)
	if err != nil {
		return err
	}
	release, err := a.Scripts.SetSecrets(ctx, script, changes)
	if err == nil {
		a.Log.Info("secrets changed", "script", script, "version", release.Version)
	}
	return err
}

// secretChanges keeps nil for a secret to delete.
func secretChanges(secrets map[string]*secretValue) (map[string]*string, error) {
	changes := make(map[string]*string, len(secrets))
	for name, s := range secrets {
		switch {
		case s == nil:
			changes[name] = nil
		case s.Text == nil || s.Kind != "" && s.Kind != functions.SecretBinding:
			return nil, invalidScript(`the secret %.70q must be of type %s, with a "text"`, name, functions.SecretBinding)
		default:
			changes[name] = s.Text
		}
	}
	return changes, nil
}
