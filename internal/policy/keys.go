package policy

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// fact returns the values of a condition key, or none if a request lacks it.
type fact func(*Request) []string

// key is a condition key.
type key struct {
	values      fact
	namesCaller bool // a fixed value of it makes a statement not public
	readsTags   bool
	perObject   bool // it can differ between the objects of one batch
	asked       bool // it comes from Request.Asked
}

// parseKey ignores the case of a key's name, but not that of a tag within it.
func parseKey(text string) (key, error) {
	name, tag, hasTag := strings.Cut(text, "/")
	switch name = strings.ToLower(name); {
	case hasTag && name == "s3:existingobjecttag":
		return key{values: existingTag(tag), readsTags: true, perObject: true}, nil
	case hasTag && name == "s3:requestobjecttag":
		return key{values: func(r *Request) []string { return param(r.Asked.Get(taggingHeader), tag) }, asked: true}, nil
	case hasTag:
	case callerFact(name) != nil:
		return key{values: callerFact(name), namesCaller: name != "aws:principaltype"}, nil
	case requestFact(name) != nil:
		return key{values: requestFact(name), perObject: name == "s3:versionid"}, nil
	case askedFact(name) != nil:
		return key{values: askedFact(name), asked: true}, nil
	}
	return key{}, fmt.Errorf("%.100q is not a supported condition key", text)
}

// callerFact returns the keys that are also variables. Their values are short.
func callerFact(name string) fact {
	switch name {
	case "aws:username", "aws:userid", "aws:principalaccount":
		return func(r *Request) []string { return when(r.User != "", r.User) }
	case "aws:principalarn":
		return func(r *Request) []string { return when(r.User != "", userARNPrefix+r.User+":root") }
	case "aws:principaltype":
		return func(r *Request) []string {
			if r.User == "" {
				return []string{"Anonymous"}
			}
			return []string{"Account"}
		}
	case "aws:sourceip":
		return func(r *Request) []string {
			return when(r.HTTP.Client.IsValid(), r.HTTP.Client.Unmap().WithZone("").String())
		}
	default:
		return nil
	}
}

func requestFact(name string) fact {
	switch name {
	case "aws:currenttime":
		return func(r *Request) []string { return []string{r.Now.UTC().Format(time.RFC3339)} }
	case "aws:epochtime":
		return func(r *Request) []string { return []string{strconv.FormatInt(r.Now.Unix(), 10)} }
	case "aws:securetransport":
		return func(r *Request) []string { return []string{strconv.FormatBool(r.HTTP.Scheme == "https")} }
	case "aws:principalisawsservice", "aws:viaawsservice":
		return func(r *Request) []string { return when(r.User != "", "false") }
	case "aws:resourceaccount", "s3:resourceaccount":
		return func(r *Request) []string { return []string{r.Owner} }
	case "aws:referer":
		return header("referer")
	case "aws:useragent":
		return header("user-agent")
	case "s3:if-match", "s3:if-none-match", "s3:x-amz-content-sha256", "s3:x-amz-metadata-directive":
		return header(strings.TrimPrefix(name, "s3:"))
	case "s3:x-amz-copy-source":
		return copySource
	case "s3:prefix":
		return func(r *Request) []string {
			if r.Prefix != "" {
				return []string{r.Prefix}
			}
			return listingParam(r, "prefix")
		}
	case "s3:delimiter", "s3:max-keys":
		return func(r *Request) []string { return listingParam(r, strings.TrimPrefix(name, "s3:")) }
	case "s3:versionid":
		return func(r *Request) []string { return when(r.Version != "", r.Version) }
	case "s3:objectcreationoperation":
		return func(r *Request) []string { return when(r.Action == "s3:PutObject", strconv.FormatBool(r.Creates)) }
	default:
		return signatureFact(name)
	}
}

const taggingHeader = "x-amz-tagging"

func askedFact(name string) fact {
	switch name {
	case "s3:x-amz-acl", "s3:x-amz-grant-read", "s3:x-amz-grant-write", "s3:x-amz-grant-read-acp",
		"s3:x-amz-grant-write-acp", "s3:x-amz-grant-full-control", "s3:x-amz-storage-class",
		"s3:x-amz-server-side-encryption", "s3:x-amz-server-side-encryption-customer-algorithm",
		"s3:x-amz-server-side-encryption-aws-kms-key-id", "s3:x-amz-website-redirect-location":
		return asked(strings.TrimPrefix(name, "s3:"))
	case "s3:object-lock-mode", "s3:object-lock-legal-hold", "s3:object-lock-retain-until-date":
		return asked("x-amz-" + strings.TrimPrefix(name, "s3:"))
	case "s3:object-lock-remaining-retention-days":
		return func(r *Request) []string {
			until, err := time.Parse(time.RFC3339, r.Asked.Get("x-amz-object-lock-retain-until-date"))
			days := math.Ceil(until.Sub(r.Now).Hours() / 24)
			return when(err == nil, strconv.Itoa(int(days)))
		}
	case "s3:requestobjecttagkeys":
		return func(r *Request) (names []string) {
			for name := range params(r.Asked.Get(taggingHeader)) {
				names = append(names, name)
			}
			return names
		}
	default:
		return nil
	}
}
