package mimetype

import "testing"

func TestParameter(t *testing.T) {
	for header, want := range map[string]string{
		`a/b;x=1`: "1", `a/b; X = ==1/2 ; y=3`: "==1/2", `a/b; y="; x=0"; bare; x="1\\\"2"; x=3`: `1\"2`, `a/b; x="open`: "open", `x=1`: "", `a/b; ax=1`: "",
	} {
		if got, found := Parameter(header, "x"); got != want || found != (want != "") {
			t.Errorf("%s: got %q, %t; want %q", header, got, found, want)
		}
	}
}

func TestNormal(t *testing.T) {
	for header, want := range map[string]string{
		` Text/HTML ; Charset="UTF-8"; charset=x`: "text/html;charset=UTF-8", `a/b; x=1 "2; y z=3`: `a/b;x="1 \"2"`, "text": "", "a b/c": "", "": "",
	} {
		if got := Normal(header); got != want {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}
