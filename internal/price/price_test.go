package price

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const gb, gib = 1_000_000_000, 1 << 30

func month(days, stored, writes, reads, sent int64) Use {
	return Use{Days: days, Objects: Storage{stored * days, stored * days * 24}, ClassA: writes, ClassB: reads, EgressBytes: sent}
}

func load(t *testing.T, text string) (*Book, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "prices.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestWorkedExamplesComeOutToTheCent(t *testing.T) {
	book, err := Load(filepath.Join(t.TempDir(), "absent"))
	if err != nil {
		t.Fatal(err)
	}
	for _, days := range []int64{28, 30, 31} {
		for want, got := range map[string]Cents{
			"14.85":    book.Statement(month(days, 1000*gb, 1000, 1e6, 0)).R2.Total,
			"104.40":   book.Statement(month(days, 10*gb, 1e5, 300e6, 0)).R2.Total,
			"4.95":     book.Statement(month(days, 100*gb, 1e6, 20e6, 2000*gb)).R2.Total,
			"186.30":   book.Statement(month(days, 100*gib, 1e6, 20e6, 2000*gib)).S3.Total,
			"4.50":     book.Statement(month(days, 0, 1e6+1, 0, 0)).R2.Total,
			"0.02":     book.Statement(month(days, 10*gb+1, 0, 0, 0)).R2.Total,
			"0.01":     book.Statement(month(days, 0, 1000, 0, 0)).Saving,
			"14122.20": book.Statement(month(days, 0, 0, 0, 200*1024*gib)).S3.Total,
			"13465.60": book.Statement(month(days, 600*1024*gib, 0, 0, 0)).S3.Total,
			"6.32":     book.Statement(Use{Days: days, KV: Storage{PeakByteDays: 2 * gb * days}, KVReads: 11e6, KVLists: 2e6, ScriptRequests: 11e6, ScriptCPUMicros: 31e9}).Total,
		} {
			if got.String() != want {
				t.Errorf("in %d days: got %s, want %s", days, got, want)
			}
		}
	}

	statement := book.Statement(month(30, 1000*gb, 1e6+1, 0, 0))
	statement.Saving = -105
	var decoded Statement
	text, err := json.Marshal(statement)
	if err != nil || json.Unmarshal(text, &decoded) != nil || !reflect.DeepEqual(decoded, statement) {
		t.Errorf("%s became %+v: %v", text, decoded, err)
	}
}

func TestAFileReplacesTheDefaults(t *testing.T) {
	text := strings.NewReplacer("\n", "\r\n", "0.015}", "0.03,} /* doubled */").Replace(string(defaults))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for saved, want := range map[string]Cents{"\ufeff" + text + "// ours": 2970, wide: 2970, "": 1485} {
		book, err := load(t, saved)
		if err != nil {
			t.Fatal(err)
		}
		if got := book.Statement(month(30, 1000*gb, 0, 0, 0)).Total; got != want {
			t.Errorf("%.10q: got %s, want %s", saved, got, want)
		}
	}
}

func TestABadFileIsRefusedWithItsFault(t *testing.T) {
	for _, c := range [][3]string{
		{"0.015", "-1", "plain decimal"},
		{"0.015", "1e999999999", "plain decimal"},
		{"0.015", "10001", "at most"},
		{"512000", "5", "must rise"},
		{`"class_a"`, `"class_c"`, "class_c"},
		{`"round_up"`, `"roundup"`, "roundup"},
		{`[{"price": 0}]`, `[]`, "last tier"},
		{`[{"price": 0}]`, `[{"price": 1}]`, "always free"},
		{"1073741824", "0", "gb_bytes"},
		{"true", `"yes"`, "line 7: r2.round_up cannot be this string"},
		{"USD", "€", "capital letters"},
		{"2026-12-25", "soon", "YYYY-MM-DD"},
		{"{", strings.Repeat(" ", maxFileBytes) + "{", "limit"},
	} {
		if _, err := load(t, strings.Replace(string(defaults), c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s as %.20s: %v", c[0], c[1], err)
		}
	}
}
