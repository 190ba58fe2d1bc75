package cloudflare

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/internal/hyperdrive"
)

const hyperdrivesPath = inAccount + "/hyperdrive/configs"

func (a *API) hyperdriveRoutes() []route {
	return []route{
		{http.MethodGet, hyperdrivesPath, a.listHyperdrives},
		{http.MethodPost, hyperdrivesPath, a.createHyperdrive},
		{http.MethodGet, hyperdrivesPath + "/*", a.getHyperdrive},
		{http.MethodPut, hyperdrivesPath + "/*", a.updateHyperdrive},
		{http.MethodPatch, hyperdrivesPath + "/*", a.updateHyperdrive},
		{http.MethodDelete, hyperdrivesPath + "/*", a.deleteHyperdrive},
	}
}

// describeHyperdrive says that no query is cached, whatever was asked for.
func describeHyperdrive(h hyperdrive.Config) any {
	return struct {
		hyperdrive.Config
		Caching fields `json:"caching"`
	}{h, fields{"disabled": true}}
}

func (a *API) listHyperdrives(ctx context.Context, c call) (any, error) {
	all, err := a.Scripts.Hyperdrives().List(ctx)
	if err != nil {
		return nil, err
	}
	return numbered(c, each(all, describeHyperdrive))
}

func (a *API) createHyperdrive(ctx context.Context, c call) (any, error) {
	var h hyperdrive.Config
	if err := c.decode(&h); err != nil {
		return nil, err
	}
	h, err := a.Scripts.Hyperdrives().Create(ctx, h)
	return describeHyperdrive(h), err
}

func (a *API) getHyperdrive(ctx context.Context, c call) (any, error) {
	h, err := a.Scripts.Hyperdrives().Get(ctx, c.names[0])
	return describeHyperdrive(h), err
}

func (a *API) updateHyperdrive(ctx context.Context, c call) (any, error) {
	h, err := a.Scripts.Hyperdrives().Update(ctx, c.names[0], func(h *hyperdrive.Config) error { return c.decode(h) })
	return describeHyperdrive(h), err
}

func (a *API) deleteHyperdrive(ctx context.Context, c call) (any, error) {
	h, err := a.Scripts.Hyperdrives().Delete(ctx, c.names[0])
	return describeHyperdrive(h), err
}
