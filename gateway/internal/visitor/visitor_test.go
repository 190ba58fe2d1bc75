package visitor

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

type fields = map[string]any

// encode writes a value in MaxMind's format. Sizes must be under 285.
func encode(value any) []byte {
	sized := func(kind byte, size int) []byte {
		if size >= 29 {
			return []byte{kind<<5 | 29, byte(size - 29)}
		}
		return []byte{kind<<5 | byte(size)}
	}
	switch v := value.(type) {
	case string:
		return append(sized(2, len(v)), v...)
	case float64:
		return binary.BigEndian.AppendUint64(sized(3, 8), math.Float64bits(v))
	case uint16:
		return binary.BigEndian.AppendUint16(sized(5, 2), v)
	case uint32:
		return binary.BigEndian.AppendUint32(sized(6, 4), v)
	case fields:
		out := sized(7, len(v))
		for key, item := range v {
			out = append(append(out, encode(key)...), encode(item)...)
		}
		return out
	case [1]fields:
		return append([]byte{1, 11 - 7}, encode(v[0])...)
	}
	return []byte{1, 14 - 7} // true
}

// database writes a file in which 128.0.0.0/1 has a record, and nothing else does.
func database(t *testing.T, record fields) string {
	data := append([]byte{0, 0, 1, 0, 0, 17}, make([]byte, 16)...)
	data = append(append(data, encode(record)...), "\xab\xcd\xefMaxMind.com"...)
	data = append(data, encode(fields{
		"binary_format_major_version": uint16(2), "ip_version": uint16(4), "node_count": uint32(1), "record_size": uint16(24),
	})...)
	return write(t, data)
}

func write(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "test.mmdb")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type recorder struct{ invoke.Call }

func (r *recorder) Run(_ context.Context, call invoke.Call) (invoke.Result, error) {
	r.Call = call
	return invoke.Result{}, nil
}

func TestScriptsAreToldWhereAVisitorIs(t *testing.T) {
	d, err := New(Config{Colo: "FRA", CountryHeader: "X-Country", Files: []string{
		database(t, fields{"autonomous_system_number": uint32(64496), "autonomous_system_organization": "Example"}),
		database(t, fields{
			"country": fields{"iso_code": "DE", "is_in_european_union": true}, "continent": fields{"code": "EU"},
			"subdivisions": [1]fields{{"iso_code": "BY", "names": fields{"en": "Bavaria"}}}, "city": fields{"names": fields{"en": "Munich"}},
			"postal": fields{"code": "80331"}, "location": fields{"latitude": 48.1, "longitude": 0.0, "time_zone": "Europe/Berlin"},
		}),
	}})
	if err != nil {
		t.Fatal(err)
	}
	const network = `,"asn":64496,"asOrganization":"Example"`
	const munich = network + `,"country":"DE","isEUCountry":"1","continent":"EU","region":"Bavaria","regionCode":"BY","city":"Munich",` +
		`"postalCode":"80331","latitude":"48.10000","longitude":"0.00000","timezone":"Europe/Berlin"`
	for _, c := range []struct{ client, header, cf, country string }{
		{"203.0.113.7", "", munich, "DE"},
		{"203.0.113.7", "de", munich, "DE"},
		{"203.0.113.7", "XX", munich, "DE"},
		{"203.0.113.7", `"}`, munich, "DE"},
		{"203.0.113.7", "US, JP", network + `,"country":"JP"`, "JP"},
		{"10.0.0.1", "", "", ""},
		{"2001:db8::1", "T1", `,"country":"T1"`, "T1"},
		{"", "", "", ""},
	} {
		r := &web.Request{Header: web.Header{{Name: "x-country", Value: c.header}, {Name: "cf-connecting-ip", Value: "forged"}, {Name: "cf-ipcountry", Value: "forged"}}}
		r.Client, _ = netip.ParseAddr(c.client)
		var got recorder
		if _, err := d.Before(&got).Run(t.Context(), invoke.Call{Request: r}); err != nil {
			t.Fatal(err)
		}
		header := got.Request.Header
		if want := `{"colo":"FRA","httpProtocol":"HTTP/1.1"` + c.cf + "}"; string(got.CF) != want ||
			header.Get("cf-connecting-ip") != c.client || header.Get("cf-ipcountry") != c.country {
			t.Errorf("%s with %q: got %s and %v, want %s", c.client, c.header, got.CF, header, want)
		}
		if r.Header.Get("cf-ipcountry") != "forged" {
			t.Error("the caller's request was changed")
		}
	}
}

func TestBadConfigIsRefused(t *testing.T) {
	for want, config := range map[string]Config{
		"the colo":           {Colo: "a b"},
		"the country header": {CountryHeader: "X-Country:"},
		"no such file":       {Files: []string{filepath.Join(t.TempDir(), "missing")}},
		"must be a .mmdb":    {Files: []string{t.TempDir()}},
		"invalid MaxMind DB": {Files: []string{write(t, []byte("network,country\n"))}},
	} {
		if _, err := New(config); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
