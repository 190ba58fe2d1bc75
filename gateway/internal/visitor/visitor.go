// Package visitor tells scripts who is calling and from where, as Cloudflare
// does: in request.cf, and in the headers CF-Connecting-IP and CF-IPCountry.
package visitor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	defaultColo  = "LOCAL"
	maxNameBytes = 64

	letters   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	nameBytes = letters + "0123456789-_."
)

// Config says what is known of visitors.
type Config struct {
	Colo          string   // this server's name
	Files         []string // MaxMind databases
	CountryHeader string   // which the edge lets only trusted proxies send
}

// Describer describes visitors.
type Describer struct {
	colo, header string
	databases    databases
	last         atomic.Pointer[encoded] // most visitors differ in nothing that is known of them
}

type encoded struct {
	facts facts
	json  []byte
}

// facts is request.cf.
type facts struct {
	Colo           string `json:"colo"`
	Protocol       string `json:"httpProtocol"`
	AcceptEncoding string `json:"clientAcceptEncoding,omitempty"`
	ASN            uint32 `json:"asn,omitempty"`
	Organization   string `json:"asOrganization,omitempty"`
	place
}

// New checks the config and reads its files.
func New(config Config) (d *Describer, err error) {
	d = &Describer{colo: cmp.Or(config.Colo, defaultColo), header: strings.ToLower(config.CountryHeader)}
	if err := cmp.Or(checkName("colo", d.colo), checkName("country header", d.header)); err != nil {
		return nil, err
	}
	d.databases, err = openDatabases(config.Files)
	return d, err
}

func checkName(what, name string) error {
	if len(name) > maxNameBytes || strings.Trim(strings.ToUpper(name), nameBytes) != "" {
		return fmt.Errorf("the %s %.80q must be at most %d letters, digits, hyphens, underscores and dots", what, name, maxNameBytes)
	}
	return nil
}

// Before returns scripts that are told of each call's visitor.
func (d *Describer) Before(scripts invoke.Scripts) invoke.Scripts { return described{d, scripts} }

type described struct {
	*Describer
	scripts invoke.Scripts
}

func (d described) Run(ctx context.Context, call invoke.Call) (invoke.Result, error) {
	r := *call.Request
	f := d.describe(&r)
	// What a client sends under these names must not pass for the server's word.
	r.Header = slices.DeleteFunc(append(make(web.Header, 0, len(r.Header)+2), r.Header...), func(f web.Field) bool {
		return f.Name == "cf-connecting-ip" || f.Name == "cf-ipcountry"
	})
	if r.Client.IsValid() {
		r.Header.Add("cf-connecting-ip", r.Client.String())
	}
	if f.Country != "" {
		r.Header.Add("cf-ipcountry", f.Country)
	}
	call.Request = &r
	call.CF = d.encode(f)
	return d.scripts.Run(ctx, call)
}

func (d *Describer) encode(f facts) []byte {
	last := d.last.Load()
	if last == nil || last.facts != f {
		last = &encoded{facts: f}
		last.json, _ = json.Marshal(&last.facts) // of strings and a number, which cannot fail
		d.last.Store(last)
	}
	return last.json
}

func (d *Describer) describe(r *web.Request) facts {
	f := facts{Colo: d.colo, Protocol: "HTTP/1.1", AcceptEncoding: r.Header.Get("accept-encoding")}
	d.databases.describe(r.Client, &f)
	if country := countryIn(r.Header.Get(d.header)); country != "" && country != f.Country {
		f.place = place{Country: country} // the rest was of another country
	}
	return f
}

// countryIn returns the code in a proxy's header, or "". Beside ISO's codes,
// Cloudflare sends T1 for Tor and XX for a country that it does not know.
func countryIn(header string) string {
	code := strings.ToUpper(strings.TrimSpace(header[strings.LastIndexByte(header, ',')+1:]))
	if len(code) != 2 || code == "XX" || code != "T1" && strings.Trim(code, letters) != "" {
		return ""
	}
	return code
}
