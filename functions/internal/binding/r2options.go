package binding

import (
	"encoding/hex"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

const customerKeyBytes = 32

// write reads the options that put and createMultipartUpload share.
func (a *api) write(key string, options goja.Value) wire.R2Write {
	w := wire.R2Write{Key: key, CustomerKey: a.customerKey(options)}
	w.HTTP = a.httpMetadata(a.option(options, "httpMetadata"))
	if custom := a.option(options, "customMetadata"); custom != nil {
		members, ok := custom.(*goja.Object)
		if !ok {
			panic(a.NewTypeError("customMetadata must be an object"))
		}
		for _, name := range members.Keys() {
			if value := members.Get(name); value != nil {
				w.Custom = append(w.Custom, [2]string{name, value.String()})
			}
		}
	}
	if class := a.textOption(options, "storageClass"); class != "" && class != "Standard" && class != "InfrequentAccess" {
		panic(a.NewError("Error", `storageClass must be "Standard" or "InfrequentAccess", not %.40q`, class))
	}
	return w
}

func (a *api) httpMetadata(given goja.Value) map[string]string {
	headers, isHeaders := a.HeaderFields(given)
	stored := map[string]string{}
	for _, f := range httpFields() {
		var value string
		switch {
		case isHeaders:
			value = headers.Get(f.header)
		case f.header != expiresHeader:
			value = a.textOption(given, f.member)
		default:
			if expiry := a.dateOption(given, f.member); expiry != nil {
				value = web.Date(time.UnixMilli(*expiry))
			}
		}
		if value != "" {
			stored[f.header] = value
		}
	}
	return stored
}

func (a *api) dateOption(options goja.Value, name string) (millis *int64) {
	value := a.option(options, name)
	if value == nil {
		return nil
	}
	if date, ok := value.(*goja.Object); ok && date.ClassName() == "Date" || goja.IsNumber(value) {
		if n := value.ToFloat(); math.Abs(n) <= maxSafeInteger {
			return new(int64(n))
		}
	}
	panic(a.NewTypeError("%s must be a valid Date", name))
}

// condition reads onlyIf, which is Headers or an R2Conditional.
func (a *api) condition(given goja.Value) *wire.R2Condition {
	if given == nil {
		return nil
	}
	if h, ok := a.HeaderFields(given); ok {
		return &wire.R2Condition{
			Matches: listHeader(h, "if-match"), DoesNotMatch: listHeader(h, "if-none-match"),
			Before: dateHeader(h, "if-unmodified-since"), After: dateHeader(h, "if-modified-since"), WholeSeconds: true,
		}
	}
	return &wire.R2Condition{
		Matches: a.etagOption(given, "etagMatches"), DoesNotMatch: a.etagOption(given, "etagDoesNotMatch"),
		Before: a.dateOption(given, "uploadedBefore"), After: a.dateOption(given, "uploadedAfter"),
		WholeSeconds: a.Flag(given, "secondsGranularity"),
	}
}

func listHeader(h web.Header, name string) *string {
	if list, ok := h.Lookup(name); ok {
		return &list
	}
	return nil
}

// dateHeader takes a malformed date for none, as HTTP does.
func dateHeader(h web.Header, name string) (millis *int64) {
	if t, err := http.ParseTime(h.Get(name)); err == nil {
		return new(t.UnixMilli())
	}
	return nil
}

func (a *api) etagOption(options goja.Value, name string) *string {
	value := a.option(options, name)
	if value == nil {
		return nil
	}
	etag := value.String()
	if strings.HasPrefix(etag, `"`) && strings.HasSuffix(etag, `"`) {
		panic(a.NewTypeError("%s must not be in quotes: use an object's etag, not its httpEtag", name))
	}
	return &etag
}

// byteRange reads range, which is Headers or an R2Range.
func (a *api) byteRange(given goja.Value) wire.R2Range {
	if h, ok := a.HeaderFields(given); ok {
		return wire.R2Range{Header: h.Get("range")}
	}
	r := wire.R2Range{Offset: a.byteCount(given, "offset"), Length: a.byteCount(given, "length"), Suffix: a.byteCount(given, "suffix")}
	if r.Suffix != nil && (r.Offset != nil || r.Length != nil) {
		panic(a.NewTypeError("a range with a suffix cannot have an offset or a length"))
	}
	return r
}

func (a *api) byteCount(options goja.Value, name string) *int64 {
	value := a.option(options, name)
	if value == nil {
		return nil
	}
	n := value.ToFloat()
	if n < 0 || n != math.Trunc(n) {
		panic(a.NewError("RangeError", "a range's %s must be a whole number and not negative", name))
	}
	return new(int64(min(n, maxSafeInteger)))
}

// digest returns the one checksum that put's options may give.
func (a *api) digest(options goja.Value) (name string, digest []byte) {
	for _, alg := range algorithms() {
		value := a.option(options, alg.name)
		if value == nil {
			continue
		}
		if name != "" {
			panic(a.NewTypeError("only one checksum can be given, not both %s and %s", name, alg.name))
		}
		if name, digest = alg.name, a.binary(value); len(digest) != alg.bytes {
			panic(a.NewTypeError("%s must be %d bytes, or twice as many hex digits", name, alg.bytes))
		}
	}
	return name, digest
}

func (a *api) customerKey(options goja.Value) []byte {
	value := a.option(options, "ssecKey")
	if value == nil {
		return nil
	}
	key := a.binary(value)
	if len(key) != customerKeyBytes {
		panic(a.NewError("Error", "ssecKey must be %d bytes, or twice as many hex digits", customerKeyBytes))
	}
	return key
}

// binary returns the bytes of a buffer or of hex digits, and nil for anything else.
func (a *api) binary(value goja.Value) []byte {
	if data, ok := a.Bytes(value); ok {
		return slices.Clone(data)
	}
	if data, err := hex.DecodeString(value.String()); err == nil {
		return data
	}
	return nil
}
