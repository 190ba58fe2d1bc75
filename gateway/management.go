package gateway

import (
	"github.com/ledgestore/ledge/gateway/internal/admin"
	"github.com/ledgestore/ledge/gateway/internal/cloudflare"
	"github.com/ledgestore/ledge/gateway/internal/console"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/signin"
	"github.com/ledgestore/ledge/gateway/internal/tail"
	"github.com/ledgestore/ledge/internal/backup/feed"
)

// newManagement returns ledge's own API, and the admin port's handler, which
// tries the console and Cloudflare's API before it.
func newManagement(public hosts.Address, s *stack, c Config) (*admin.API, edge.Handler) {
	signIn := signin.New(s.keys) // one for both APIs, or each would give a guesser its own allowance
	own := admin.New(admin.Config{
		Blobs: s.blobs, Drives: s.drives, Jobs: s.jobs, Keys: s.keys, Meter: s.meter, Scripts: s.scripts,
		KV: s.kv, Namespaces: s.namespaces, Domains: s.domains, Routes: s.routes, Pipeline: s.pipeline,
		Events: s.events, Importer: s.importer, Monitor: s.monitor, Audit: s.audit, MetricsToken: c.MetricsToken,
		Backup:  feed.Source{Drives: s.drives, Secrets: s.secrets, Meta: s.meta, Blobs: s.blobs, Log: c.Log},
		Cluster: s.node, Meta: s.meta, SignIn: signIn, Public: public, Log: c.Log,
	})
	return own, console.New(cloudflare.New(cloudflare.Config{
		SignIn: signIn, KV: s.kv, Pipeline: s.pipeline, Scripts: s.scripts, Deployer: own, Routes: s.routes,
		Tails: tail.NewSessions(s.node), Secrets: s.secrets, Public: public, Log: c.Log,
	}, own))
}
