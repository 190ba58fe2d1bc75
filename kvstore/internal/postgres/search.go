package postgres

import (
	"context"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ledgestore/ledge/internal/pause"
)

// A primary that dies in silence would be waited for until every call to it
// timed out, and leases with them. So a slow read sets off a search for its successor.
const (
	searchAfter    = time.Second
	searchInterval = 300 * time.Millisecond
)

// eachHost splits config into one for each host.
func eachHost(config *pgconn.Config) (hosts []*pgconn.Config) {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	for _, way := range append([]*pgconn.FallbackConfig{first}, config.Fallbacks...) {
		if n := len(hosts); n > 0 && hosts[n-1].Host == way.Host && hosts[n-1].Port == way.Port {
			hosts[n-1].Fallbacks = append(hosts[n-1].Fallbacks, way) // with TLS, and without
			continue
		}
		host := config.Copy()
		host.Host, host.Port, host.TLSConfig, host.Fallbacks = way.Host, way.Port, way.TLSConfig, nil
		hosts = append(hosts, host)
	}
	return hosts
}

// searchIfSlow starts a search soon, which lasts until it is stopped.
func (db *DB) searchIfSlow(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(searchAfter, func() {
		last := db.primary.last.Load()
		if last == nil || !db.searching.TryLock() {
			return
		}
		defer db.searching.Unlock()
		var probes sync.WaitGroup
		for _, host := range db.hosts {
			probes.Go(func() { db.probe(ctx, host, last.address) })
		}
		probes.Wait()
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

// probe waits until host takes writes, and puts it in the place of old. A
// host that has old among its addresses is the same server, only slow.
func (db *DB) probe(ctx context.Context, host *pgconn.Config, old string) {
	addresses, err := host.LookupFunc(ctx, host.Host)
	isOld := func(ip string) bool { return net.JoinHostPort(ip, strconv.Itoa(int(host.Port))) == old }
	if err != nil || slices.ContainsFunc(addresses, isOld) {
		return
	}
	for ctx.Err() == nil {
		if conn, err := pgconn.ConnectConfig(ctx, host); err == nil {
			db.primary.replace(old, addressOf(conn))
			_ = conn.Close(ctx)
			return
		}
		pause.For(ctx, searchInterval)
	}
}
