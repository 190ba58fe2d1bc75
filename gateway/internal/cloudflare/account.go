package cloudflare

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/internal/adminapi"
)

// named is an account or a user. Each user sees one account, under its own name.
type named struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
}

type membership struct {
	Account named    `json:"account"`
	Roles   []string `json:"roles"`
	Status  string   `json:"status"`
}

func accountRoutes() []route {
	return []route{
		{http.MethodGet, "/user", user},
		{http.MethodGet, "/user/tokens/verify", verifyToken},
		{http.MethodGet, inAccount + "/tokens/verify", verifyToken},
		{http.MethodGet, "/accounts", func(_ context.Context, c call) (any, error) { return numbered(c, []named{c.account()}) }},
		{http.MethodGet, inAccount, func(_ context.Context, c call) (any, error) { return c.account(), nil }},
		{http.MethodGet, "/memberships", memberships},
	}
}

func (c call) account() named { return named{ID: adminapi.AccountID, Name: c.caller.User} }

func user(_ context.Context, c call) (any, error) {
	return named{ID: c.caller.User, Name: c.caller.User, Email: c.caller.User}, nil
}

func verifyToken(_ context.Context, c call) (any, error) {
	return map[string]string{"id": c.caller.AccessKey, "status": "active"}, nil
}

func memberships(_ context.Context, c call) (any, error) {
	role := "User"
	if c.caller.Root {
		role = "Administrator"
	}
	return numbered(c, []membership{{Account: c.account(), Roles: []string{role}, Status: "accepted"}})
}
