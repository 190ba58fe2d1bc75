package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/drive"
)

const anyLocalPort = "127.0.0.1:0"

// Config describes a server. Only DataDir is required.
type Config struct {
	DataDir string
	Drives  []string // beside those that the store remembers
	Parity  *int     // nil for the store's own, or for a new store the one that suits its drives

	Listen      string // HOST:PORT of objects, sites and scripts; by default a free port on loopback
	AdminListen string // likewise
	Domain      string // by default localhost
	TLSCert     string // PEM files, for both listeners; both or neither. They may be replaced at any time
	TLSKey      string
	HTTPListen  string // optional with TLS: redirects to HTTPS, and answers ACME's challenges

	ACMEDirectory string // the URL of an authority to obtain certificates from; there is no default
	ACMEEmail     string // of the account there, whose terms are thereby accepted
	ACMERoots     string // a PEM file to trust in place of the system's, when calling the authority

	TrustedProxies []string // addresses and CIDR blocks whose X-Forwarded-* headers are believed
	CountryHeader  string   // in which they give the client's country

	Colo         string   // request.cf.colo
	GeoIP        []string // MaxMind databases, for the rest of request.cf
	AllowNet     []string // private addresses and CIDR blocks that scripts may fetch from
	ScriptMemory int64    // bytes for all runners together; zero for the default

	Metadata         string // a PostgreSQL connection string, which makes the server a node of a cluster
	ClusterListen    string // HOST:PORT on which it serves the other nodes
	ClusterAdvertise string // HOST:PORT at which they reach it; by default the same
	ClusterSecret    string // the same on every node, as MasterKey must be
	Edge             bool   // the node has no drives, and caches public objects and KV
	EdgeCache        int64  // bytes for that cache; zero for the default

	AccessKey string // the root key; with neither half, the store's own is kept or made
	SecretKey string
	MasterKey string // if set, wraps the key that secrets are stored under

	AccessLog    string // a file for one JSON line per request, or "-" for standard output
	MetricsToken string // a bearer token that may read /metrics and nothing else

	Log *slog.Logger // nil discards
}

// settle fills in the defaults, and checks what needs no port or file.
func (c *Config) settle() error {
	if c.DataDir == "" {
		return errors.New("a server needs a data folder, and Config.DataDir is empty")
	}
	if c.Parity != nil && *c.Parity < 0 {
		return errors.New("parity cannot be negative")
	}
	if err := checkRootKey(c.AccessKey, c.SecretKey); err != nil {
		return fmt.Errorf("root key: %w", err)
	}
	if err := cmp.Or(checkMetricsToken(c.MetricsToken), c.checkCluster()); err != nil {
		return err
	}
	c.Listen, c.AdminListen = cmp.Or(c.Listen, anyLocalPort), cmp.Or(c.AdminListen, anyLocalPort)
	c.Parity = cmp.Or(c.Parity, new(drive.DefaultParity))
	c.Domain = cmp.Or(c.Domain, "localhost")
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	return nil
}

func (c *Config) checkCluster() error {
	switch {
	case c.Metadata == "" && (c.ClusterListen != "" || c.ClusterAdvertise != "" || c.Edge):
		return errors.New("a node of a cluster needs a database, and Config.Metadata is empty")
	case c.Metadata == "":
		return nil
	case c.ClusterListen == "" || c.ClusterSecret == "" || c.MasterKey == "":
		return errors.New("a node of a cluster needs Config.ClusterListen, ClusterSecret and MasterKey")
	case c.Edge && len(c.Drives) > 0:
		return errors.New("an edge node has no drives")
	}
	return nil
}

func checkRootKey(accessKey, secretKey string) error {
	switch {
	case accessKey == "" && secretKey == "":
		return nil
	case accessKey == "" || secretKey == "":
		return errors.New("give both an access key and a secret key, or neither")
	default:
		return access.CheckKey(accessKey, secretKey)
	}
}
