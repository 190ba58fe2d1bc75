package monitor

import (
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/web"
)

func download(took time.Duration) edge.Served {
	return edge.Served{Request: &web.Request{Trace: web.Trace{Operation: "GetObject"}}, Method: "GET", Status: 200, Took: took, Sent: 5}
}

func TestHistogramIsCumulativeAndItsBoundsInclusive(t *testing.T) {
	var r requests
	for _, took := range []time.Duration{time.Millisecond, time.Second, time.Hour} {
		r.count(web.S3API, download(took))
	}
	var p page
	r.write(&p)
	const labels = `{api="s3",operation="GetObject"`
	for _, want := range []string{
		"_bucket" + labels + `,le="0.00025"} 0`, "_bucket" + labels + `,le="0.001"} 1`, "_bucket" + labels + `,le="300"} 2`,
		"_bucket" + labels + `,le="+Inf"} 3`, "_sum" + labels + "} 3601.001", "_count" + labels + "} 3",
		labels + `,status="2xx"} 3`, labels + `,status="5xx"} 0`, "ledge_response_bytes_total" + labels + "} 15",
	} {
		if !strings.Contains(string(p.text), want+"\n") {
			t.Errorf("no %s in\n%s", want, p.text)
		}
	}
}

func TestLabelStaysInItsQuotes(t *testing.T) {
	var p page
	family{&p, "m"}.add(1, "path", "a\"} 2\n\\\xffé")
	if got, want := string(p.text), `m{path="a\"} 2\n\\`+"\ufffdé\"} 1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCountingAllocatesNothing(t *testing.T) {
	var r requests
	served := download(time.Millisecond)
	if n := testing.AllocsPerRun(100, func() { r.count(web.S3API, served) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
