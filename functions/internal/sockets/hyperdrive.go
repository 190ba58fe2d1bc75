package sockets

import (
	"fmt"
	"net"
	"strconv"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// credential stands for the user, the password and the database, which drivers
// insist on. The pool has the real ones, and ignores these.
const credential = "hyperdrive"

// hyperdrive is a binding to a pool of database connections.
type hyperdrive struct{ host string }

// Hyperdrive returns the member of env for a binding.
func (a *API) Hyperdrive(binding string) goja.Value {
	return a.hyperdrives().Wrap(&hyperdrive{wire.HyperdriveHost(binding)})
}

func (a *API) hyperdriveClass(name string) *js.Class[hyperdrive] {
	port := strconv.Itoa(wire.HyperdrivePort)
	c := js.NewClass[hyperdrive](a.Realm, name, nil)
	c.Getter("host", func(h *hyperdrive) any { return h.host })
	c.Getter("port", func(*hyperdrive) any { return wire.HyperdrivePort })
	for _, name := range [...]string{"user", "password", "database"} {
		c.Getter(name, func(*hyperdrive) any { return credential })
	}
	c.Getter("connectionString", func(h *hyperdrive) any {
		return fmt.Sprintf("postgresql://%[1]s:%[1]s@%[2]s/%[1]s?sslmode=disable", credential, net.JoinHostPort(h.host, port))
	})
	c.Method("connect", func(h *hyperdrive, _ js.Call) goja.Value {
		return a.newSocket(&socket{conn: a.dial(h.host, port), address: net.JoinHostPort(h.host, port), transport: "off"})
	})
	return c
}
