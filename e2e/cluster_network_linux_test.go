//go:build e2e

package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/faulttest"
	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
	"github.com/ledgestore/ledge/internal/pgtest"
)

const pastEveryLease = 5500 * time.Millisecond

func TestClusterOutlastsANodeCutOff(t *testing.T) {
	t.Parallel()
	ledgetest.WithOwnNetwork(t, func(t *testing.T, network *ledgetest.Network) {
		expectShortOutage(t, func(t *testing.T) time.Duration {
			c := ledgetest.ClusterOn(t, pgtest.StartOn(t, network.DatabaseHost()).URL())
			for range 3 {
				c.Join(network.OwnMachine)
			}
			victim := c.Nodes[0] // the first node leads
			cached := victim.NewBucket("cached")
			must(t, cached.Put("a", []byte("old")))
			cached.ExpectExactly(map[string][]byte{"a": []byte("old")})
			load := faulttest.Start(t, counterProject, c.Nodes...)

			outage := outlast(t, c, load, victim, "the cut", func() { network.Cut(victim) }, func() {
				must(t, c.Nodes[1].Bucket("cached").Put("a", []byte("new")))
				if got, err := cached.Get("a"); err == nil || !strings.Contains(err.Error(), "StatusCode: 503") {
					t.Errorf("the node that is cut off read %q, %v; want a 503", got, err)
				}
				if got := victim.Health(); got != http.StatusServiceUnavailable {
					t.Errorf("its /healthz gave %d", got)
				}
				network.Mend(victim)
			})
			ledgetest.Eventually(t, "/healthz to pass again", func() bool { return victim.Health() == http.StatusOK })
			cached.ExpectExactly(map[string][]byte{"a": []byte("new")})
			load.Finish(victim)
			return outage
		})
	})
}

// The primary falls silent, as a dead machine does, which takes longer to notice than a refusal.
func TestClusterOutlastsTheLossOfItsDatabase(t *testing.T) {
	t.Parallel()
	ledgetest.WithOwnNetwork(t, func(t *testing.T, network *ledgetest.Network) {
		expectShortOutage(t, func(t *testing.T) time.Duration {
			primaryHost, unplug := network.SpareHost()
			primary := pgtest.StartOn(t, primaryHost, "listen_addresses=0.0.0.0")
			standby := primary.StartStandby()
			standby.Host = network.DatabaseHost()
			c := ledgetest.ClusterOn(t, pgtest.URL("postgres", primary, standby))
			for range 3 {
				c.Join(network.OwnMachine)
			}
			load := faulttest.Start(t, counterProject, c.Nodes...)

			lost := time.Now()
			unplug()
			primary.Kill()
			standby.Promote()
			t.Logf("the promotion took %.1f s", time.Since(lost).Seconds())
			outage := load.Resumed("the primary's loss", lost, c.Nodes...)

			standby.Kill()
			time.Sleep(pastEveryLease)
			standby.Restart()
			outage = max(outage, load.Resumed("the database's return", time.Now(), c.Nodes...))
			load.Finish(c.Nodes[1])
			return outage
		})
	})
}
