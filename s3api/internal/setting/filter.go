package setting

import (
	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/lifecycle"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

type filterElement struct {
	conditions
	And once[conditions]
}

type conditions struct {
	strict
	Prefix                                    once[string]
	Tag                                       []blobstore.Tag
	ObjectSizeGreaterThan, ObjectSizeLessThan once[int64]
}

func (c *conditions) count() int {
	n := len(c.Tag)
	for _, given := range []bool{c.Prefix.given, c.ObjectSizeGreaterThan.given, c.ObjectSizeLessThan.given} {
		if given {
			n++
		}
	}
	return n
}

func (e *ruleElement) filter() (lifecycle.Filter, error) {
	switch f := &e.Filter.value; {
	case e.Prefix.given == e.Filter.given:
		return lifecycle.Filter{}, s3err.New(s3err.MalformedXML, "A rule needs either a Filter or a Prefix. An empty Filter selects everything.")
	case e.Prefix.given:
		return (&conditions{Prefix: e.Prefix}).filter(lifecycle.BarePrefix)
	case f.count() > 1 || f.count() == 1 && f.And.given:
		return lifecycle.Filter{}, s3err.New(s3err.MalformedXML, "A Filter with several conditions must have them all inside And.")
	case f.And.given:
		return f.And.value.filter(lifecycle.And)
	case f.Prefix.given:
		return f.filter(lifecycle.OnlyPrefix)
	default:
		return f.filter("")
	}
}

func (c *conditions) filter(form lifecycle.Form) (lifecycle.Filter, error) {
	f := lifecycle.Filter{Form: form, Prefix: c.Prefix.value, Above: c.ObjectSizeGreaterThan.pointer(), Below: c.ObjectSizeLessThan.pointer()}
	for _, tag := range c.Tag {
		f.Tags = append(f.Tags, lifecycle.Tag(tag))
	}
	switch above := c.ObjectSizeGreaterThan.value; {
	case len(f.Prefix) > blobstore.MaxKeyBytes:
		return f, s3err.New(s3err.InvalidRequest, "Prefix can have at most %d bytes.", blobstore.MaxKeyBytes)
	case above < 0:
		return f, s3err.New(s3err.InvalidArgument, "ObjectSizeGreaterThan cannot be negative.")
	case f.Below != nil && *f.Below <= above:
		return f, s3err.New(s3err.InvalidArgument, "ObjectSizeLessThan must be more than %d.", above)
	}
	return f, pipeline.CheckTags(c.Tag)
}
