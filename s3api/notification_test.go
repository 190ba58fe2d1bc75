package s3api_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/adminapi"
)

const (
	toScript  = "<Queue>arn:aws:lambda:us-east-1:1:function:notified</Queue>"
	onCreated = "<Event>s3:ObjectCreated:*</Event>"
)

func TestNotificationRulesAreCheckedAndReadBack(t *testing.T) {
	b := newBucket(t)
	path := filepath.Join(t.TempDir(), "script.js")
	check(t, os.WriteFile(path, []byte("export default { fetch: () => new Response() }"), 0o600))
	bundle, err := functions.Build(path)
	check(t, err)
	_, err = admin.Deploy(t.Context(), "notified", adminapi.Deployment{Bundle: bundle})
	check(t, err)
	put := func(rules string) reply {
		return b.request("PUT", "?notification").with("<NotificationConfiguration>" + rules + "</NotificationConfiguration>").do()
	}
	queue := func(inner string) string { return "<QueueConfiguration>" + inner + "</QueueConfiguration>" }
	to := func(arn string) string { return queue(element("Queue", arn) + onCreated) }
	filter := func(names ...string) (rules string) {
		for _, name := range names {
			rules += element("FilterRule", element("Name", name)+element("Value", "a"))
		}
		return element("Filter>S3Key", rules)
	}
	good := queue("<Id>one</Id>" + toScript + onCreated + filter("prefix", "suffix"))
	put(good).want(200)

	for rules, code := range map[string]string{
		good + good:                  "InvalidArgument",
		strings.Repeat(to("x"), 101): "InvalidArgument",
		queue(toScript):              "InvalidArgument",
		queue(toScript + "<Event>s3:ObjectRestore:*</Event>"):    "InvalidArgument",
		queue(toScript + onCreated + filter("prefix", "Prefix")): "InvalidArgument",
		queue(toScript + onCreated + filter("infix")):            "InvalidArgument",
		queue("<Id>a&#10;b</Id>" + toScript + onCreated):         "InvalidArgument",
		to("arn:aws:sqs:us-east-1:1:queue"):                      "InvalidArgument",
		to("arn:ledge:script:::missing"):                         "InvalidArgument",
		to("arn:ledge:webhook:::ftp://hook.test"):                "InvalidArgument",
		to("arn:ledge:webhook:::http://me:pw@hook.test"):         "InvalidArgument",
		queue(onCreated): "MalformedXML",
		queue(toScript + onCreated + "<Prefix>a</Prefix>"): "MalformedXML",
		element("TopicConfiguration", toScript+onCreated):  "MalformedXML",
	} {
		put(rules).wantError(400, code)
	}
	put("<EventBridgeConfiguration/>").wantError(501, "NotImplemented")
	b.request("GET", "?notification").do().want(200, good)
	_, err = admin.AddEventRule(t.Context(), b.name, adminapi.EventRule{Script: "notified", Events: []string{"s3:ObjectCreated:*"}, Prefix: "\x01"})
	equal(t, "a prefix that XML cannot carry is refused", err != nil, true)
	var most strings.Builder
	for i := range 100 {
		prefix := element("Name", "prefix") + element("Value", fmt.Sprintf("%01024d", i))
		most.WriteString(queue(toScript + onCreated + element("Filter>S3Key>FilterRule", prefix)))
	}
	put(most.String()).want(200)
	put("").want(200)
	b.request("GET", "?notification").do().want(200, `"></NotificationConfiguration>`)
}
