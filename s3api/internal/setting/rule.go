package setting

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/ledgestore/ledge/internal/lifecycle"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

type lifecycleDocument struct {
	strict
	Rule []ruleElement
}

type ruleElement struct {
	strict
	ID, Status, Prefix once[string]
	Filter             once[filterElement]
	Expiration         once[expirationElement]

	NoncurrentVersionExpiration once[struct {
		strict
		NoncurrentDays, NewerNoncurrentVersions once[int32]
	}]
	AbortIncompleteMultipartUpload once[struct {
		strict
		DaysAfterInitiation once[int32]
	}]
	Transition, NoncurrentVersionTransition []struct{ Date once[time.Time] }
}

type expirationElement struct {
	strict
	Days                      once[int32]
	Date                      once[time.Time]
	ExpiredObjectDeleteMarker once[bool]
}

func (d *lifecycleDocument) rules() ([]lifecycle.Rule, error) {
	if len(d.Rule) == 0 || len(d.Rule) > lifecycle.MaxRules {
		return nil, s3err.New(s3err.MalformedXML, "A lifecycle configuration must have 1 to %d rules.", lifecycle.MaxRules)
	}
	rules, ids := make([]lifecycle.Rule, len(d.Rule)), map[string]bool{}
	for i := range d.Rule {
		r := &rules[i]
		if err := d.Rule[i].read(r); err != nil {
			refusal := *s3err.From(err)
			refusal.Message = fmt.Sprintf("Rule %d: %s", i+1, refusal.Message)
			return nil, &refusal
		}
		if ids[r.ID] {
			return nil, s3err.Argument("ID", r.ID, "Two rules have the same ID.")
		}
		ids[r.ID] = true
	}
	return rules, nil
}

func (e *ruleElement) read(r *lifecycle.Rule) (err error) {
	r.ID, r.Disabled = cmp.Or(e.ID.value, rand.Text()), e.Status.value == "Disabled"
	switch {
	case utf8.RuneCountInString(r.ID) > lifecycle.MaxIDChars:
		return s3err.New(s3err.InvalidArgument, "ID can have at most %d characters.", lifecycle.MaxIDChars)
	case !r.Disabled && e.Status.value != "Enabled":
		return s3err.New(s3err.MalformedXML, "Status must be Enabled or Disabled.")
	}
	if r.Filter, err = e.filter(); err != nil {
		return err
	}
	if err := cmp.Or(e.readExpiration(r), e.readNoncurrent(r), e.readAbort(r), e.refuseTransitions()); err != nil {
		return err
	}
	switch {
	case !e.Expiration.given && r.NoncurrentDays == 0 && r.UploadDays == 0:
		return s3err.New(s3err.InvalidRequest, "A rule needs at least one action.")
	case !r.Filter.ByKeyAlone() && (r.RemovesMarkers() || r.UploadDays > 0):
		return s3err.New(s3err.InvalidRequest, "Delete markers and uploads cannot be selected by tags or size.")
	}
	return nil
}

func (e *ruleElement) readExpiration(r *lifecycle.Rule) (err error) {
	x := e.Expiration.value
	r.Markers = x.ExpiredObjectDeleteMarker.pointer()
	switch {
	case !e.Expiration.given:
	case x.Days.given && x.Date.given, (x.Days.given || x.Date.given) && r.RemovesMarkers(), x == expirationElement{}:
		err = s3err.New(s3err.MalformedXML, "Expiration needs one of Days, Date and ExpiredObjectDeleteMarker.")
	case x.Days.given:
		r.Days, err = days("Days", x.Days)
	case x.Date.given:
		r.Date, err = x.Date.value.UTC(), checkDate(x.Date.value)
	}
	return err
}

func (e *ruleElement) readNoncurrent(r *lifecycle.Rule) (err error) {
	if !e.NoncurrentVersionExpiration.given {
		return nil
	}
	x := e.NoncurrentVersionExpiration.value
	r.Kept = int(x.NewerNoncurrentVersions.value)
	if x.NewerNoncurrentVersions.given && (r.Kept < 1 || r.Kept > lifecycle.MaxKept) {
		return s3err.New(s3err.InvalidArgument, "NewerNoncurrentVersions must be 1 to %d.", lifecycle.MaxKept)
	}
	if r.Kept > 0 && !e.Filter.given {
		return s3err.New(s3err.InvalidRequest, "NewerNoncurrentVersions needs a Filter.")
	}
	r.NoncurrentDays, err = days("NoncurrentDays", x.NoncurrentDays)
	return err
}

func (e *ruleElement) readAbort(r *lifecycle.Rule) (err error) {
	if x := e.AbortIncompleteMultipartUpload; x.given {
		r.UploadDays, err = days("DaysAfterInitiation", x.value.DaysAfterInitiation)
	}
	return err
}

// refuseTransitions names a bad date first, as S3 does.
func (e *ruleElement) refuseTransitions() error {
	transitions := slices.Concat(e.Transition, e.NoncurrentVersionTransition)
	for _, t := range transitions {
		if err := checkDate(t.Date.value); t.Date.given && err != nil {
			return err
		}
	}
	if len(transitions) > 0 {
		return s3err.Unsupported("transitions between storage classes")
	}
	return nil
}

func days(name string, n once[int32]) (int, error) {
	switch {
	case !n.given:
		return 0, s3err.New(s3err.MalformedXML, "%s is missing.", name)
	case n.value < 1:
		return 0, s3err.New(s3err.InvalidArgument, "%s must be a positive integer.", name)
	}
	return int(n.value), nil
}

func checkDate(date time.Time) error {
	// A client that sends its language's zero time means no date, not "at once".
	if !lifecycle.Day(date).Equal(date) || date.Unix() <= 0 || date.UTC().Year() > 9999 {
		return s3err.New(s3err.InvalidArgument, "Date must be a midnight in UTC, after 1970-01-01.")
	}
	return nil
}
