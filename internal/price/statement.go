package price

import (
	"encoding/json"
	"math/big"
)

// Use is what a month is charged for.
type Use struct {
	Days int64 // in the whole month

	Objects, KV                           Storage
	ClassA, ClassB, EgressBytes           int64
	KVReads, KVWrites, KVDeletes, KVLists int64
	ScriptRequests, ScriptCPUMicros       int64
}

// Storage is what was stored, in both of the ways that vendors measure it.
type Storage struct {
	PeakByteDays int64 // the sum of each day's peak
	ByteHours    int64
}

// Statement is the price of a month's use.
type Statement struct {
	PricesDate string `json:"prices_date"`
	Currency   string `json:"currency"`
	R2         Bill   `json:"r2"`
	S3         Bill   `json:"s3"`      // for the same use, line by line
	Saving     Cents  `json:"saving"`  // S3 less R2
	Workers    Bill   `json:"workers"` // KV and scripts, which S3 has no price for
	Total      Cents  `json:"total"`   // R2 and Workers
}

// Bill is what one price list charges.
type Bill struct {
	Lines []Line `json:"lines"`
	Total Cents  `json:"total"`
}

// Line is one item of a bill.
type Line struct {
	Item     string      `json:"item"`
	Quantity json.Number `json:"quantity"` // as used, before any rounding up
	Unit     string      `json:"unit"`
	Cost     Cents       `json:"cost"`
}

// Statement prices a month's use.
func (b *Book) Statement(u Use) Statement {
	s := Statement{
		PricesDate: b.Date, Currency: b.Currency,
		R2: b.R2.bill(u.objectItems()), S3: b.S3.bill(u.objectItems()), Workers: b.Workers.bill(u.workerItems()),
	}
	s.Saving, s.Total = s.S3.Total-s.R2.Total, s.R2.Total+s.Workers.Total
	return s
}

// item is something charged for. How many units it comes to depends on the list.
type item struct {
	name    string
	measure func(list) (units *big.Rat, unit string)
}

func (u Use) objectItems() []item {
	return []item{
		u.stored("storage", u.Objects),
		millions("class_a", u.ClassA),
		millions("class_b", u.ClassB),
		{"egress", func(l list) (*big.Rat, string) { return big.NewRat(u.EgressBytes, l.GBBytes), l.gb() }},
	}
}

func (u Use) workerItems() []item {
	return []item{
		u.stored("kv_storage", u.KV),
		millions("kv_reads", u.KVReads),
		millions("kv_writes", u.KVWrites),
		millions("kv_deletes", u.KVDeletes),
		millions("kv_lists", u.KVLists),
		millions("script_requests", u.ScriptRequests),
		{"script_cpu", func(list) (*big.Rat, string) { return big.NewRat(u.ScriptCPUMicros, 1e9), "million ms" }},
	}
}

func millions(name string, n int64) item {
	return item{name, func(list) (*big.Rat, string) { return big.NewRat(n, 1e6), "million" }}
}

func (u Use) stored(name string, s Storage) item {
	return item{name, func(l list) (*big.Rat, string) {
		amount, periods := s.PeakByteDays, u.Days
		if l.Storage == byteHours {
			amount, periods = s.ByteHours, 24*u.Days
		}
		return big.NewRat(amount, periods*l.GBBytes), l.gb() + "-month"
	}}
}

func (l list) gb() string {
	if l.GBBytes == 1<<30 {
		return "GiB"
	}
	return "GB"
}

// bill rounds each line to the cent, so that the lines add up to the total.
func (l list) bill(items []item) (b Bill) {
	for _, i := range items {
		units, unit := i.measure(l)
		line := Line{Item: i.name, Quantity: json.Number(units.FloatString(6)), Unit: unit}
		if l.RoundUp && !units.IsInt() {
			whole := new(big.Int).Quo(units.Num(), units.Denom())
			units.SetInt(whole.Add(whole, big.NewInt(1)))
		}
		line.Cost = toCents(cost(l.Rates[i.name], units))
		b.Lines, b.Total = append(b.Lines, line), b.Total+line.Cost
	}
	return b
}

func cost(tiers []tier, units *big.Rat) *big.Rat {
	sum, priced := new(big.Rat), new(big.Rat)
	for _, t := range tiers {
		upTo := big.NewRat(t.UpTo, 1)
		if t.UpTo == 0 || upTo.Cmp(units) > 0 {
			upTo = units
		}
		share := new(big.Rat).Sub(upTo, priced)
		sum.Add(sum, share.Mul(share, t.price))
		priced = upTo
	}
	return sum
}
