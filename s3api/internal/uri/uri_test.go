package uri

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestQueryKeepsOrderAndIsBounded(t *testing.T) {
	got, err := ParseQuery("b=1;2&&a&c=x+y%2B%3D=")
	if want := (Query{{"b", "1;2"}, {"a", ""}, {"c", "x y+=="}}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, bad := range []string{"a=%zz", "%=1", strings.Repeat("a&", maxParams)} {
		if _, err := ParseQuery(bad); err == nil {
			t.Errorf("%.20q was accepted", bad)
		}
	}
}

func TestCompareEscapedAgreesWithEscapingFirst(t *testing.T) {
	const alphabet = "a-0~ /%{\xc3\x01Z"
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		b := make([]byte, random.IntN(4))
		for i := range b {
			b[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(b)
	}
	for range 10_000 {
		a, b := word(), word()
		if want := bytes.Compare(AppendComponent(nil, a), AppendComponent(nil, b)); cmp.Compare(CompareEscaped(a, b), 0) != want {
			t.Fatalf("%q against %q: want %d", a, b, want)
		}
	}
}
