package report_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/bench/internal/report"
	"github.com/ledgestore/ledge/bench/internal/workload"
)

func TestTableShowsMediansSpreadAndRatio(t *testing.T) {
	round := func(requests, milliseconds int) workload.Round {
		p50 := time.Duration(milliseconds) * time.Millisecond
		return workload.Round{Requests: requests, Elapsed: 2 * time.Second, P50: p50, P99: 10 * p50, CPU: time.Duration(requests) * p50 / 10}
	}
	r := report.New()
	r.Add(workload.Workload{Name: "get-2m", MovedBytes: 2 << 20}, []string{"fast", "slow"}, [][]workload.Round{
		{round(1200, 1), round(400, 9), round(800, 2)},
		{round(150, 4), round(250, 6)},
	})
	var table strings.Builder
	if err := r.WriteTable(&table); err != nil {
		t.Fatal(err)
	}
	const want = "" +
		"  workload  target  requests/s  MiB/s  spread  p50 ms  p99 ms  CPU µs  anon MiB  RSS MiB  ratio\n" +
		"    get-2m    fast       400.0  800.0    100%    2.00   20.00   200.0         -        -   1.00\n" +
		"    get-2m    slow       100.0  200.0     50%    5.00   50.00   500.0         -        -   4.00\n"
	if table.String() != want {
		t.Errorf("got\n%swant\n%s", &table, want)
	}

	var svg bytes.Buffer
	var chart struct {
		Boxes []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
		Labels []string `xml:"text"`
	}
	if err := errors.Join(r.WriteChart(&svg), xml.Unmarshal(svg.Bytes(), &chart)); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(chart); got != "{[{100%} {441} {111}] [get-2m fast, 800 MiB/s slow, 200 MiB/s]}" {
		t.Errorf("the chart has %s", got)
	}
}
