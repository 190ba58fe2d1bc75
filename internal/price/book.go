// Package price turns a month's use into a statement, in exact arithmetic.
package price

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 64 << 10
	maxPrice     = 10_000 // of one unit, so that a bill fits Cents

	dailyPeak = "daily_peak"
	byteHours = "byte_hours"
)

//go:embed prices.json
var defaults []byte

// Book is the contents of a price file.
type Book struct {
	Date     string `json:"date"` // when the prices were read
	Currency string `json:"currency"`
	R2       list   `json:"r2"`
	S3       list   `json:"s3"`
	Workers  list   `json:"workers"`
}

// list is one vendor's prices, and how it measures.
type list struct {
	GBBytes int64             `json:"gb_bytes"`
	Storage string            `json:"storage"`
	RoundUp bool              `json:"round_up"` // to whole units
	Rates   map[string][]tier `json:"rates"`
}

// tier prices each unit up to a bound, which the last tier lacks.
type tier struct {
	UpTo  int64       `json:"up_to,omitempty"`
	Price json.Number `json:"price"`

	price *big.Rat
}

// Load reads the price file at path, or the defaults if there is none. An empty
// file is none: a shell makes one before it runs `ledge usage --prices > FILE`.
func Load(path string) (*Book, error) {
	text, err := read(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		text, err = defaults, nil
	}
	var book *Book
	if err == nil {
		book, err = parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("read the prices in %s: %w; correct the file, or remove it to use the built-in prices", path, err)
	}
	return book, nil
}

// read returns a file as UTF-8. Windows PowerShell saves output as UTF-16.
func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
}

func parse(text []byte) (*Book, error) {
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d KiB", maxFileBytes>>10)
	}
	// The newline ends a last comment, and the copy is Standardize's to change.
	text, err := hujson.Standardize(slices.Concat(text, []byte("\n")))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var b Book
	err = decoder.Decode(&b)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := 1 + bytes.Count(text[:wrong.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d: %s cannot be this %.40s", line, cmp.Or(wrong.Field, "the file"), wrong.Value)
	}
	if err != nil {
		return nil, err
	}
	return &b, b.check()
}

func (b *Book) check() error {
	if _, err := time.Parse(time.DateOnly, b.Date); err != nil {
		return errors.New(`"date" must be written YYYY-MM-DD`)
	}
	if len(b.Currency) != 3 || strings.Trim(b.Currency, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return errors.New(`"currency" must be a code of three capital letters, such as USD`)
	}
	objects, workers := Use{}.objectItems(), Use{}.workerItems()
	err := errors.Join(b.R2.check("r2", objects), b.S3.check("s3", objects), b.Workers.check("workers", workers))
	if err == nil && slices.ContainsFunc(b.R2.Rates["egress"], func(t tier) bool { return t.price.Sign() != 0 }) {
		return errors.New("r2: egress is always free, so its price must be 0")
	}
	return err
}

func (l list) check(name string, items []item) error {
	if l.GBBytes != 1e9 && l.GBBytes != 1<<30 {
		return fmt.Errorf(`%s: "gb_bytes" must be 1000000000 or 1073741824`, name)
	}
	if l.Storage != dailyPeak && l.Storage != byteHours {
		return fmt.Errorf(`%s: "storage" must be %q or %q`, name, dailyPeak, byteHours)
	}
	for rate := range l.Rates {
		if !slices.ContainsFunc(items, func(i item) bool { return i.name == rate }) {
			return fmt.Errorf("%s: there is no rate called %.40q", name, rate)
		}
	}
	for _, i := range items {
		if err := checkTiers(l.Rates[i.name]); err != nil {
			return fmt.Errorf("%s: %s: %w", name, i.name, err)
		}
	}
	return nil
}

// checkTiers also parses their prices.
func checkTiers(tiers []tier) (err error) {
	if len(tiers) == 0 || tiers[len(tiers)-1].UpTo != 0 {
		return errors.New(`the rate needs a last tier without "up_to"`)
	}
	var below int64
	for i := range tiers {
		t := &tiers[i]
		if i < len(tiers)-1 && t.UpTo <= below {
			return errors.New(`"up_to" must rise from each tier to the next`)
		}
		if t.price, err = decimal(t.Price.String()); err != nil {
			return err
		}
		if t.price.Cmp(big.NewRat(maxPrice, 1)) > 0 {
			return fmt.Errorf("a price may be %d at most", maxPrice)
		}
		below = t.UpTo
	}
	return nil
}
