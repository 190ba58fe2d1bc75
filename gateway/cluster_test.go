package gateway

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/kvstore"
)

func nodeConfig(t *testing.T, database string) Config {
	c := testConfig(t)
	c.Metadata, c.ClusterListen = database, anyLocalPort
	c.ClusterSecret, c.MasterKey = "the secret of the cluster", "the master key"
	return c
}

// refuseStart checks that a start fails with a part of its error, and returns the error's text.
func refuseStart(t *testing.T, c Config, part string) string {
	t.Helper()
	server, err := Start(t.Context(), c)
	if err == nil {
		t.Fatalf("started, want %q (%v)", part, server.Shutdown(t.Context()))
	}
	if !strings.Contains(err.Error(), part) {
		t.Errorf("got %q, want %q", err, part)
	}
	return err.Error()
}

// interruptConversion takes a stopped store through some steps, as if it crashed after them.
func interruptConversion(t *testing.T, c Config, steps func(*stack) error) {
	t.Helper()
	var alone stack
	if err := errors.Join(c.settle(), alone.openEmbedded(c)); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(steps(&alone), alone.close()); err != nil {
		t.Fatal(err)
	}
}

func markConverted(t *testing.T, s *stack) error {
	var txn kvstore.Txn
	txn.Put(convertedKey, []byte(s.drives.Store()))
	return s.meta.Commit(t.Context(), &txn)
}

func TestMistakenNodeMakesNothingAndKeepsItsPassword(t *testing.T) {
	t.Parallel()
	listener := must(net.Listen("tcp", anyLocalPort))
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	const password = "hunter-2"
	database := "postgres://ledge:" + password + "@" + listener.Addr().String() + "/ledge"

	for _, mistake := range []struct {
		part string
		make func(*Config)
	}{
		{"Config.Metadata", func(c *Config) { c.Metadata = "" }},
		{"ClusterListen", func(c *Config) { c.ClusterListen = "" }},
		{"MasterKey", func(c *Config) { c.MasterKey = "" }},
		{"no drives", func(c *Config) { c.Edge, c.Drives = true, []string{t.TempDir()} }},
		{"--cluster-advertise", func(c *Config) { c.ClusterListen = ":0" }},
		{"missing port", func(c *Config) { c.ClusterAdvertise = "node.test" }},
		{"needs a port", func(c *Config) { c.ClusterAdvertise = "node.test:0" }},
		{"cluster port", func(c *Config) { c.ClusterListen = listener.Addr().String() }},
		{"open the metadata", func(*Config) {}},
		{"open the metadata", func(c *Config) { c.Metadata += "?sslmode=perhaps" }},
		{"open the metadata", func(c *Config) { c.Metadata = "postgres://ledge:" + password + "%zz@[/ledge" }},
	} {
		c := nodeConfig(t, database)
		mistake.make(&c)
		if text := refuseStart(t, c, mistake.part); strings.Contains(text, password) {
			t.Errorf("the password is in %q", text)
		}
		if _, err := os.Stat(c.DataDir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: the data folder was made", mistake.part)
		}
	}
}

func TestHalfConvertedStoreDoesNotRunAlone(t *testing.T) {
	t.Parallel()
	c := testConfig(t)
	interruptConversion(t, c, func(s *stack) error { return markConverted(t, s) })
	refuseStart(t, c, "start it with --metadata")
}
