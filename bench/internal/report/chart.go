package report

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"slices"
)

// The chart's measures, in pixels.
const (
	chartWidth = 760
	nameWidth  = 120
	barWidth   = 440
	barPitch   = 15
	groupGap   = 12
)

// WriteChart draws a bar for each result as SVG, scaled to the fastest of its workload.
func (r *Report) WriteChart(w io.Writer) error {
	groups := r.byWorkload()
	svg := bufio.NewWriter(w)
	fmt.Fprintf(svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" fill="#24292f">`+"\n",
		chartWidth, len(r.Results)*barPitch+(len(groups)+1)*groupGap)
	fmt.Fprint(svg, "<title>Each server's rate, by workload. Longer is faster.</title>\n", `<rect width="100%" height="100%" fill="#fff"/>`, "\n")
	y := groupGap
	for _, group := range groups {
		fastest := 0.0
		for _, x := range group {
			fastest = max(fastest, x.Rate)
		}
		fmt.Fprintf(svg, `<text x="%d" y="%d" font-weight="bold">%s</text>`+"\n", groupGap, y+10, html.EscapeString(group[0].Workload))
		for i, x := range group {
			colour, length := "#afb8c1", int(barWidth*x.Rate/fastest)+1
			if i == 0 {
				colour = "#d9600b"
			}
			fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, nameWidth, y, length, barPitch-3, colour)
			fmt.Fprintf(svg, `<text x="%d" y="%d">%s, %s</text>`+"\n", nameWidth+length+6, y+10, html.EscapeString(x.Target), x.speed())
			y += barPitch
		}
		y += groupGap
	}
	fmt.Fprintln(svg, "</svg>")
	return svg.Flush()
}

func (x Result) speed() string {
	if x.MovedBytes >= mib {
		return fmt.Sprintf("%.0f MiB/s", x.Throughput)
	}
	return fmt.Sprintf("%.0f a second", x.Rate)
}

func (r *Report) byWorkload() (groups [][]Result) {
	for rest := r.Results; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(x Result) bool { return x.Workload != rest[0].Workload })
		if end < 0 {
			end = len(rest)
		}
		groups, rest = append(groups, rest[:end]), rest[end:]
	}
	return groups
}
