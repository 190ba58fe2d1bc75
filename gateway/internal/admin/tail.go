package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/gateway/internal/tail"
	"github.com/ledgestore/ledge/gateway/internal/websocket"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *API) tail(ctx context.Context, c call) (any, error) {
	var filter adminapi.TailFilter
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(c.query.Get("filter"), "{}")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&filter); err != nil {
		return nil, refuse(http.StatusBadRequest, "the filter is not the JSON expected: %.200v", err)
	}
	filters, err := tail.NewFilters([]adminapi.TailFilter{filter}, c.Client)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	response, err := tail.Open(ctx, c.Request, a.Scripts, c.names[0], filters)
	if errors.Is(err, websocket.ErrHandshake) {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	return response, scriptError(err)
}
