package markup_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/rewriter/markup"
)

// split feeds a document in chunks of a size, and describes its tokens, with runs of text joined.
func split(t *testing.T, document string, size int) (tokens, tags []string) {
	var z markup.Tokenizer
	var token markup.Token
	var whole []byte
	inText := false
	for rest := document; !z.Finished(); {
		n := min(size, len(rest))
		if err := z.Feed([]byte(rest[:n]), n == 0); err != nil {
			t.Fatal(err)
		}
		for rest = rest[n:]; z.Next(&token); inText = token.Kind == markup.Text {
			if whole = append(whole, token.Raw...); inText && token.Kind == markup.Text {
				tokens[len(tokens)-1] += string(token.Raw)
				continue
			}
			tokens = append(tokens, fmt.Sprintf("%d %d %t %q %s", token.Kind, token.Namespace, token.SelfClosing, token.Data, token.Raw))
			switch token.Kind {
			case markup.StartTag:
				first := append(token.Attributes(), markup.Attribute{})[0]
				tags = append(tags, fmt.Sprintf("%s %s=%s", token.Raw, markup.Lower(first.Name), first.Value))
			case markup.Doctype:
				token.Declared()
			}
		}
	}
	if string(whole) != document {
		t.Fatalf("%q in chunks of %d came out as %q", document, size, whole)
	}
	return tokens, tags
}

func soup(random *rand.Rand, extra string) string {
	pieces := strings.Split(`<|>|</|/|<!|<!--|-->|--!>|-|=|"|'| |a|B|é|<a |<p>|</p>|<script>|</script|</script>|<title>|</TITLE>|<?|<!doctype |public`+extra, "|")
	var document strings.Builder
	for range random.IntN(25) {
		document.WriteString(pieces[random.IntN(len(pieces))])
	}
	return document.String()
}

func TestChunksChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		document := soup(random, "|<svg>|</svg>|<math><mi>|<![CDATA[|]|]]>|<font color|\x00|\xff")
		want, _ := split(t, document, len(document))
		for _, size := range []int{1, 2 + random.IntN(9)} {
			if got, _ := split(t, document, size); !slices.Equal(got, want) {
				t.Fatalf("%q in chunks of %d:\n got %q\nwant %q", document, size, got, want)
			}
		}
	}
}

func TestStartTagsAreThoseThatAnotherParserFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		document := soup(random, "")
		if strings.Count(document, "<script>") > 1 {
			continue // x/net/html forgets a script's "<!--" at the next "<!"
		}
		var want []string
		for z := html.NewTokenizer(strings.NewReader(document)); z.Err() == nil; {
			if kind := z.Next(); kind == html.StartTagToken || kind == html.SelfClosingTagToken {
				raw := string(z.Raw())
				first := append(z.Token().Attr, html.Attribute{})[0]
				want = append(want, fmt.Sprintf("%s %s=%s", raw, first.Key, first.Val))
			}
		}
		if _, got := split(t, document, 3); !slices.Equal(got, want) {
			t.Fatalf("%q:\n got %q\nwant %q", document, got, want)
		}
	}
}

func TestAnEndlessTokenIsRefused(t *testing.T) {
	chunk := []byte(strings.Repeat("x", 1<<10))
	for _, start := range []string{"<!--", `<a b="`} {
		var z markup.Tokenizer
		fed, err := 0, z.Feed([]byte(start), false)
		for ; err == nil && fed < 2*limits.HTMLTokenBytes; fed += len(chunk) {
			if z.Next(&markup.Token{}) {
				t.Fatalf("%s ended", start)
			}
			err = z.Feed(chunk, false)
		}
		if err == nil || fed < limits.HTMLTokenBytes {
			t.Errorf("%s: got %v after %d bytes", start, err, fed)
		}
	}
}
