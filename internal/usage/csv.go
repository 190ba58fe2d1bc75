package usage

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

const csvHeader = "date,kind,name,title,owner,peak_bytes,byte_hours,class_a,class_b,free_operations,ingress_bytes,egress_bytes," +
	"kv_reads,kv_writes,kv_deletes,kv_lists,script_requests,script_cpu_microseconds"

// WriteCSV writes the statement, or the days of a daily report.
func (r *Report) WriteCSV(w io.Writer, daily bool) error {
	if daily {
		return csv.NewWriter(w).WriteAll(r.dayRows())
	}
	return csv.NewWriter(w).WriteAll(r.statementRows())
}

func (r *Report) dayRows() [][]string {
	rows := [][]string{strings.Split(csvHeader, ",")}
	for _, group := range []struct {
		kind  string
		lines []Line
	}{{"bucket", r.Buckets}, {"namespace", r.Namespaces}, {"script", r.Scripts}, {"key", r.Keys}} {
		for _, l := range group.lines {
			for _, d := range l.Days {
				row := []string{d.Date, group.kind, inert(l.Name), inert(l.Title), inert(l.Owner), number(d.PeakBytes), number(d.ByteHours)}
				for _, n := range d.fields() {
					row = append(row, number(*n))
				}
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func (r *Report) statementRows() [][]string {
	s := r.Statement
	rows := [][]string{{"month", "currency", "item", "quantity", "unit", "cost", "s3_quantity", "s3_unit", "s3_cost"}}
	add := func(cells ...string) { rows = append(rows, append([]string{r.Month, s.Currency}, cells...)) }
	for i, l := range s.R2.Lines {
		s3 := s.S3.Lines[i]
		add(l.Item, l.Quantity.String(), l.Unit, l.Cost.String(), s3.Quantity.String(), s3.Unit, s3.Cost.String())
	}
	for _, l := range s.Workers.Lines {
		add(l.Item, l.Quantity.String(), l.Unit, l.Cost.String(), "", "", "")
	}
	add("total", "", "", s.Total.String(), "", "", s.S3.Total.String())
	add("saving", "", "", s.Saving.String(), "", "", "")
	return rows
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

// inert keeps a spreadsheet from taking text for a formula.
func inert(text string) string {
	if strings.IndexAny(text, "=+-@\t\r\n ") == 0 {
		return "'" + text
	}
	return text
}
