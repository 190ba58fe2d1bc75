//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
	"github.com/ledgestore/ledge/internal/pgtest"
)

const driversProject = "wrangler/testdata/postgres"

func startShop(t *testing.T) *pgtest.Server {
	t.Helper()
	database := pgtest.Start(t, "fsync=off")
	database.Query("CREATE TABLE items (name text)")
	return database
}

// useDrivers runs the cases that hold by any way to the database. query chooses the way.
func useDrivers(a application, query string) {
	a.t.Helper()
	const types = `{"n":2,"s":"é'","j":{"a":[1]},"b":{"type":"Buffer","data":[0,255]},"t":"1970-01-01T00:00:00.000Z"}`
	a.get("/pg"+query, 200, `[`+types+`,[2,4],"22012",1048576,2000]`)
	a.get("/pgPool"+query, 200, "435")
	a.get("/postgres"+query, 200, `[`+types+`,"22012",[2,4,6,8,10],4]`)
	a.get("/postgresCopy"+query, 200, `"copied\ntoo\n"`)
}

func TestClientPostgresDriversThroughHyperdrive(t *testing.T) {
	t.Parallel()
	database, s := startShop(t), ledgetest.New(t, "http")
	wrangler := func(command string) string { return s.Shell(driversProject, s.Wrangler()+"wrangler "+command) }
	wrangler("hyperdrive create shop --connection-string " + database.URL())
	wrangler("hyperdrive update shop --origin-connection-limit 5")
	if list := wrangler("hyperdrive list"); !strings.Contains(list, "shop") || strings.Contains(list, pgtest.Password) {
		t.Errorf("the list must show the config and not its password:\n%s", list)
	}

	a := application{t, s, "drivers.fn.localhost"}
	for _, date := range []string{"2025-04-01", "2026-07-01"} { // for the first, wrangler brings polyfills
		wrangler("deploy --compatibility-date " + date)
		useDrivers(a, "")
	}
	a.get("/postgresOverNode", 200, `[{"ssl":false}]`)
	if binding := a.get("/binding", 200, `["N",[{"current_user":"postgres"}],"postgresql://`); strings.Contains(binding.Body, pgtest.Password) {
		t.Errorf("the script was given the password: %s", binding.Body)
	}
	const sessions = "SELECT count(*) BETWEEN 1 AND 5 FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
	if database.Query(sessions) != "t" {
		t.Error("the pool did not keep from one to five connections warm")
	}
	a.get("/pgRefused?url="+url.QueryEscape(database.URL()), 200, "EACCES") // only the pool may reach loopback

	database.Restart()
	ledgetest.Eventually(t, "the pool to replace its connections", func() bool {
		return s.Fetch(http.MethodGet, s.At(a.host, "/pgPool"), "").Body == "435"
	})
	wrangler("hyperdrive delete shop")
	a.get("/pg", 500, "Hyperdrive")
}

func TestClientPostgresDriversConnectDirectly(t *testing.T) {
	t.Parallel()
	var cert, key string
	database, s := startShop(t), ledgetest.New(t, "https", func(s *ledgetest.Server) {
		cert, key = s.TrustItself()
		s.AddFlags("--allow-net", "127.0.0.1/32")
	})
	s.Shell(database.Dir, fmt.Sprintf(`cp -p '%s' server.crt; cp -p '%s' server.key; chown --reference=. server.*`, cert, key))
	database.Query("ALTER SYSTEM SET ssl = on")
	database.Restart()
	s.Run("hyperdrive", "create", "shop", "--connection-string", database.URL())
	s.Run("deploy", driversProject)

	a := application{t, s, "drivers.fn.localhost"}
	secure := "?url=" + url.QueryEscape(database.URL()+"?sslmode=verify-full")
	useDrivers(a, "?url="+url.QueryEscape(database.URL()))
	useDrivers(a, secure)
	for _, path := range []string{"/pgTLS", "/postgresTLS", "/postgresOverNode"} {
		a.get(path+secure, 200, `[{"ssl":true}]`)
	}
	a.get("/pgRefused?url="+url.QueryEscape(strings.Replace(database.URL(), pgtest.Password, "wrong", 1)), 200, "28P01")
}
