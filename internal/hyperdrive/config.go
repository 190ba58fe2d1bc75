package hyperdrive

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	maxFieldBytes = 1024
	maxIDBytes    = 64

	defaultPort        = 5432
	defaultConnections = 20
	maxConnections     = 100
)

// Config is a database that scripts may be bound to, in the shape that Cloudflare's API gives it.
type Config struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	TLS    TLS    `json:"mtls"`

	// Connections bounds those that one server opens to the database.
	Connections int       `json:"origin_connection_limit"`
	Created     time.Time `json:"created_on"`
}

// Origin is where a database is, and whom to sign in as.
type Origin struct {
	Scheme   string `json:"scheme"`
	Host     string `json:"host"`
	Port     int    `json:"port"`
	Database string `json:"database"`
	User     string `json:"user"`
	Password string `json:"password,omitempty"` // given, and never read back
}

// TLS says how the connection to a database is protected.
type TLS struct {
	Mode string `json:"sslmode,omitempty"` // as libpq has it; "prefer" if empty

	// These name certificates that Cloudflare keeps, and are refused.
	CA     string `json:"ca_certificate_id,omitempty"`
	Client string `json:"mtls_certificate_id,omitempty"`
}

// Parse reads a connection string of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE.
// Its errors do not quote the text, which holds a password.
func Parse(text string) (Config, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Host == "" {
		return Config{}, invalid(errors.New("the connection string must be postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded"))
	}
	query := u.Query()
	c := Config{TLS: TLS{Mode: query.Get("sslmode")}}
	if query.Del("sslmode"); len(query) > 0 {
		return Config{}, invalid(errors.New("a connection string may have no parameter but sslmode"))
	}
	c.Origin = Origin{Scheme: u.Scheme, Host: u.Hostname(), Database: strings.TrimPrefix(u.Path, "/"), User: u.User.Username()}
	c.Origin.Password, _ = u.User.Password()
	if c.Origin.Port, err = strconv.Atoi(cmp.Or(u.Port(), "0")); err != nil {
		return Config{}, invalid(errors.New("the connection string's port is out of range"))
	}
	return c, nil
}

// settle fills in the defaults, and checks the rest.
func (c *Config) settle() error {
	o := &c.Origin
	o.Port, c.Connections = cmp.Or(o.Port, defaultPort), cmp.Or(c.Connections, defaultConnections)
	for _, f := range [][2]string{{"name", c.Name}, {"host", o.Host}, {"database", o.Database}, {"user", o.User}} {
		if f[1] == "" || len(f[1]) > maxFieldBytes || strings.ContainsFunc(f[1], unicode.IsControl) {
			return fmt.Errorf("the %s must be 1 to %d bytes, with no control characters", f[0], maxFieldBytes)
		}
	}
	modes := []string{"disable", "prefer", "require", "verify-ca", "verify-full"}
	switch {
	case o.Scheme != "postgres" && o.Scheme != "postgresql":
		return fmt.Errorf("only PostgreSQL is supported, not %.40q", o.Scheme)
	case len(c.ID) > maxIDBytes || strings.ContainsFunc(c.ID, unicode.IsControl):
		return fmt.Errorf("the id must be at most %d bytes, with no control characters", maxIDBytes)
	case len(o.Password) > maxFieldBytes:
		return fmt.Errorf("the password is longer than %d bytes", maxFieldBytes)
	case o.Port < 1 || o.Port > 65535:
		return fmt.Errorf("the port must be from 1 to 65535, not %d", o.Port)
	case c.Connections < 1 || c.Connections > maxConnections:
		return fmt.Errorf("the connection limit must be from 1 to %d, not %d", maxConnections, c.Connections)
	case c.TLS.Mode != "" && !slices.Contains(modes, c.TLS.Mode):
		return fmt.Errorf("sslmode must be one of %s, not %.40q", strings.Join(modes, ", "), c.TLS.Mode)
	case c.TLS.CA != "" || c.TLS.Client != "":
		return errors.New("uploaded certificates are not supported: add the authority to the server's trust store")
	}
	return nil
}

// driver returns the config as pgconn takes it. The server's own PG variables
// and password file must not lend a script their credentials.
func (c *Config) driver() (*pgconn.Config, error) {
	query := url.Values{"sslmode": {cmp.Or(c.TLS.Mode, "prefer")}, "sslcert": {""}, "sslkey": {""}}
	u := url.URL{Scheme: "postgres", Host: net.JoinHostPort(c.Origin.Host, strconv.Itoa(c.Origin.Port)), RawQuery: query.Encode()}
	config, err := pgconn.ParseConfig(u.String())
	if err != nil {
		return nil, err
	}
	config.Database, config.User, config.Password = c.Origin.Database, c.Origin.User, c.Origin.Password
	config.RuntimeParams = map[string]string{"application_name": "ledge", "client_encoding": "UTF8"}
	config.ConnectTimeout = connectTimeout
	return config, nil
}
