package web

import (
	"net/http"
	"time"
)

// Date spells t for a header. Nearly every answer has one, and time.Format
// takes several times as long.
func Date(t time.Time) string {
	t = t.UTC()
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.Format(http.TimeFormat)
	}
	hour, minute, second := t.Clock()
	text := []byte(http.TimeFormat)
	copy(text, t.Weekday().String()[:3])
	copy(text[8:], month.String()[:3])
	for _, pair := range [...]struct{ at, n int }{{5, day}, {12, year / 100}, {14, year % 100}, {17, hour}, {20, minute}, {23, second}} {
		text[pair.at], text[pair.at+1] = byte('0'+pair.n/10), byte('0'+pair.n%10)
	}
	return string(text)
}
