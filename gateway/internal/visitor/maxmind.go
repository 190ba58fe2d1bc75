package visitor

import (
	"fmt"
	"net/netip"
	"os"
	"strconv"

	"github.com/oschwald/maxminddb-golang/v2"
)

const maxFileBytes = 1 << 30

// databases are asked in turn, since MaxMind keeps places and networks apart.
type databases []*maxminddb.Reader

// place is the part of request.cf that says where an address is.
type place struct {
	Country    string `json:"country,omitempty"`
	InEU       string `json:"isEUCountry,omitempty"`
	Continent  string `json:"continent,omitempty"`
	Region     string `json:"region,omitempty"`
	RegionCode string `json:"regionCode,omitempty"`
	City       string `json:"city,omitempty"`
	PostalCode string `json:"postalCode,omitempty"`
	Latitude   string `json:"latitude,omitempty"`
	Longitude  string `json:"longitude,omitempty"`
	Timezone   string `json:"timezone,omitempty"`
}

// record has the fields of the Country, City and ASN databases.
type record struct {
	Country      area   `maxminddb:"country"`
	Continent    area   `maxminddb:"continent"`
	Subdivisions []area `maxminddb:"subdivisions"`
	City         area   `maxminddb:"city"`
	Postal       area   `maxminddb:"postal"`
	Location     struct {
		Latitude  *float64 `maxminddb:"latitude"`
		Longitude *float64 `maxminddb:"longitude"`
		Timezone  string   `maxminddb:"time_zone"`
	} `maxminddb:"location"`
	ASN          uint32 `maxminddb:"autonomous_system_number"`
	Organization string `maxminddb:"autonomous_system_organization"`
}

type area struct {
	Code    string `maxminddb:"code"`
	ISOCode string `maxminddb:"iso_code"`
	InEU    bool   `maxminddb:"is_in_european_union"`
	Names   struct {
		English string `maxminddb:"en"`
	} `maxminddb:"names"`
}

func openDatabases(files []string) (all databases, _ error) {
	for _, file := range files {
		reader, err := openDatabase(file)
		if err != nil {
			return nil, fmt.Errorf("read the MaxMind database %s: %w", file, err)
		}
		all = append(all, reader)
	}
	return all, nil
}

// openDatabase reads the file whole. Were it mapped, an update written over it
// would crash the server.
func openDatabase(file string) (*maxminddb.Reader, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("it must be a .mmdb file of at most %d MiB", maxFileBytes>>20)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return maxminddb.OpenBytes(data)
}

// describe adds what is known of an address. One that cannot be looked up, as
// IPv6 in a file of IPv4, is simply unknown.
func (all databases) describe(address netip.Addr, f *facts) {
	if !address.IsValid() {
		return
	}
	for _, database := range all {
		var r record
		if database.Lookup(address).Decode(&r) != nil {
			continue
		}
		if f.Country == "" {
			f.place = r.place()
		}
		if f.ASN == 0 {
			f.ASN, f.Organization = r.ASN, r.Organization
		}
	}
}

func (r *record) place() place {
	p := place{
		Country: r.Country.ISOCode, Continent: r.Continent.Code, City: r.City.Names.English, PostalCode: r.Postal.Code,
		Latitude: degrees(r.Location.Latitude), Longitude: degrees(r.Location.Longitude), Timezone: r.Location.Timezone,
	}
	if r.Country.InEU {
		p.InEU = "1"
	}
	if len(r.Subdivisions) > 0 {
		p.Region, p.RegionCode = r.Subdivisions[0].Names.English, r.Subdivisions[0].ISOCode
	}
	return p
}

func degrees(angle *float64) string {
	if angle == nil {
		return ""
	}
	return strconv.FormatFloat(*angle, 'f', 5, 64)
}
