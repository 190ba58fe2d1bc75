package contest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
	"github.com/ledgestore/ledge/bench/internal/workload"
)

// wrkScript prints a run's figures in microseconds. It defines nothing that wrk would call for each request.
const wrkScript = `done = function(run, latency)
	local e = run.errors
	io.write(string.format("figures: %d %d %d %d %d\n", run.requests, run.duration,
		latency:percentile(50), latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout))
end`

// page is one URL of a server, and what it must answer.
type page struct {
	name    string
	server  *target.Daemon
	address *url.URL // to dial
	url     *url.URL // to ask for
	want    []byte
}

func (p page) verify(ctx context.Context) error {
	conn, err := wire.Dial(ctx, p.address, time.Now().Add(time.Minute))
	if err != nil {
		return err
	}
	defer conn.Close()
	get := wire.Plain(http.MethodGet, p.url, "", nil)
	get = get.Wanting(wire.DigestOf(p.want))
	return conn.Do(&get)
}

func (p page) hasHeader(ctx context.Context, name string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, p.address.JoinPath(p.url.Path).String(), nil)
	if err != nil {
		return err
	}
	request.Host = p.url.Host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.Header.Get(name) == "" {
		return fmt.Errorf("%s has no header %s", p.url, name)
	}
	return nil
}

// load runs wrk, which checks only statuses, and then verifies the page.
func (p page) load(ctx context.Context, connections int, length time.Duration) (workload.Round, error) {
	if err := p.server.Write("wrk.lua", wrkScript); err != nil {
		return workload.Round{}, err
	}
	seconds := strconv.Itoa(max(1, int(length/time.Second)))
	text, err := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", strconv.Itoa(connections), "--duration", seconds,
		"--timeout", "30", "--script", p.server.Path("wrk.lua"), "--header", "Host: "+p.url.Host, p.address.JoinPath(p.url.Path).String()).CombinedOutput()
	var r workload.Round
	var elapsed, p50, p99, failures int64
	if err == nil {
		_, figures, _ := strings.Cut(string(text), "figures:")
		_, err = fmt.Sscan(figures, &r.Requests, &elapsed, &p50, &p99, &failures)
	}
	if err != nil || failures > 0 || r.Requests == 0 {
		return r, errors.Join(err, fmt.Errorf("wrk failed:\n%s", text))
	}
	r.Elapsed, r.P50, r.P99 = time.Duration(elapsed)*time.Microsecond, time.Duration(p50)*time.Microsecond, time.Duration(p99)*time.Microsecond
	return r, p.verify(ctx)
}

// race measures pages that give the same answer.
func (c *Contest) race(ctx context.Context, name string, connections int, pages ...page) error {
	var names []string
	for _, p := range pages {
		names = append(names, p.name)
	}
	rounds, err := c.Interleave(name, names, func(i int, warmUp bool) (workload.Round, error) {
		return workload.Observe(pages[i].server, func() (workload.Round, error) { return pages[i].load(ctx, connections, c.Length(warmUp)) })
	})
	if err == nil {
		c.Report.Add(workload.Workload{Name: name, MovedBytes: len(pages[0].want), Connections: connections}, names, rounds)
	}
	return err
}
