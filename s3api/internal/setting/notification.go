package setting

import (
	"cmp"
	"context"
	"encoding/xml"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	notificationRoot     = "NotificationConfiguration"
	maxNotificationBytes = 1 << 20 // the most rules at their longest, indented
)

// notificationRule is a QueueConfiguration, a TopicConfiguration or a
// CloudFunctionConfiguration. They differ only in the element of the ARN.
type notificationRule struct {
	strict
	XMLName                     xml.Name
	ID                          once[string] `xml:"Id"`
	Queue, Topic, CloudFunction once[notify.Target]
	Events                      []string `xml:"Event"`
	Filter                      once[struct {
		strict
		S3Key once[keyFilter]
	}]
}

type keyFilter struct {
	strict
	Rules []struct {
		strict
		Name, Value once[string]
	} `xml:"FilterRule"`
}

func (n notificationRule) rule() (notify.Rule, error) {
	if n.XMLName.Local == "EventBridgeConfiguration" {
		return notify.Rule{}, s3err.Unsupported("EventBridge")
	}
	element, suffixed := strings.CutSuffix(n.XMLName.Local, "Configuration")
	target := map[string]once[notify.Target]{"Queue": n.Queue, "Topic": n.Topic, "CloudFunction": n.CloudFunction}[element]
	r := notify.Rule{ID: n.ID.value, Target: target.value, Events: n.Events, Element: element}
	if !suffixed || !target.given || n.Queue.value+n.Topic.value+n.CloudFunction.value != r.Target {
		return r, s3err.New(s3err.MalformedXML, "<%.64s> must be a QueueConfiguration with a Queue, a TopicConfiguration with a Topic "+
			"or a CloudFunctionConfiguration with a CloudFunction.", n.XMLName.Local)
	}
	unset := map[string]*string{"prefix": &r.Prefix, "suffix": &r.Suffix}
	for _, f := range n.Filter.value.S3Key.value.Rules {
		name := strings.ToLower(f.Name.value)
		field, ok := unset[name]
		if !ok {
			return r, s3err.New(s3err.InvalidArgument, "A filter may have one prefix and one suffix, so %.64q is out of place.", f.Name.value)
		}
		*field = f.Value.value
		delete(unset, name)
	}
	return r, nil
}

// PutNotification serves PutBucketNotificationConfiguration.
func PutNotification(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct {
		Rules []notificationRule `xml:",any"`
		Text  blank              `xml:",chardata"`
	}
	err := c.ReadXML(notificationRoot, maxNotificationBytes, &document)
	rules := make([]notify.Rule, len(document.Rules))
	for i := 0; i < len(rules) && err == nil; i++ {
		rules[i], err = document.Rules[i].rule()
	}
	if err == nil {
		err = notify.Admit(ctx, c.Targets, c.Session.Bucket.Config.Notify, rules, c.Caller.Root, access.ErrDenied)
	}
	if err != nil {
		return nil, err
	}
	return call.OK(), c.Session.Store().Configure(ctx, c.Session.Bucket, func(config *blobstore.BucketConfig) error {
		old := config.Notify // from which root may have taken a script meanwhile
		config.Notify = rules
		return notify.Admit(ctx, nil, old, rules, c.Caller.Root, access.ErrDenied)
	})
}

// GetNotification serves GetBucketNotificationConfiguration.
func GetNotification(_ context.Context, c *call.Call) (*web.Response, error) {
	w := xmlio.NewWriter(notificationRoot)
	for _, r := range c.Session.Bucket.Config.Notify {
		element := "Queue"
		if r.Target.Script() != "" {
			element = "CloudFunction"
		}
		element = cmp.Or(r.Element, element)
		w.Open(element + "Configuration")
		w.Text("Id", r.ID)
		w.Text(element, string(r.Target))
		for _, event := range r.Events {
			w.Text("Event", event)
		}
		writeKeyFilter(w, r)
		w.Close(element + "Configuration")
	}
	return w.Response(), nil
}

func writeKeyFilter(w *xmlio.Writer, r notify.Rule) {
	if r.Prefix+r.Suffix == "" {
		return
	}
	w.Open("Filter")
	w.Open("S3Key")
	for _, f := range [][2]string{{"prefix", r.Prefix}, {"suffix", r.Suffix}} {
		if f[1] != "" {
			w.Open("FilterRule")
			w.Text("Name", f[0])
			w.Text("Value", f[1])
			w.Close("FilterRule")
		}
	}
	w.Close("S3Key")
	w.Close("Filter")
}
