package s3api_test

import (
	"crypto/md5"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

const (
	sseHeader      = "x-amz-server-side-encryption"
	sourceKeyStart = "x-amz-copy-source-server-side-encryption"
)

// customerKey returns the three headers for a key that repeats one letter.
func customerKey(prefix, letter string) []string {
	key := strings.Repeat(letter, 32)
	return []string{
		prefix + "-customer-algorithm: AES256",
		prefix + "-customer-key: " + inBase64(key),
		prefix + "-customer-key-md5: " + inBase64(digest(md5.New(), key)),
	}
}

func (b *bucket) startUploadWith(key string, headers ...string) upload {
	b.t.Helper()
	var result struct {
		ID string `xml:"UploadId"`
	}
	check(b.t, xml.Unmarshal([]byte(b.request("POST", "/"+key+"?uploads", headers...).do().want(200).body), &result))
	return upload{bucket: b, key: key, id: result.ID}
}

func TestOnlyTheCustomersKeyReadsItsObject(t *testing.T) {
	withAndWithoutScript(t, func(_ *testing.T, b *bucket) {
		mine, other := customerKey(sseHeader, "a"), customerKey(sseHeader, "b")
		_, keyMD5, _ := strings.Cut(mine[2], ": ")
		etag := b.request("PUT", "/k", mine...).with(digits).do().want(200).wantHeader(sseHeader+"-customer-key-md5", keyMD5).header.Get("etag")
		b.request("GET", "/k", append(mine, "Range: bytes=3-5")...).do().want(206, "345").wantHeader(sseHeader+"-customer-algorithm", "AES256")
		for _, wrong := range [][]string{nil, other, mine[:2], {mine[0], mine[1], other[2]}, {"If-None-Match: " + etag}} {
			b.request("GET", "/k", wrong...).do().want(400)
			b.request("HEAD", "/k", wrong...).do().want(400)
			b.request("GET", "/k?attributes", append(slices.Clone(wrong), "x-amz-object-attributes: ETag")...).do().want(400)
		}

		source := "x-amz-copy-source: " + b.name + "/k"
		b.request("PUT", "/copy", source).do().wantError(400, "InvalidRequest")
		b.request("PUT", "/k", slices.Concat(customerKey(sourceKeyStart, "a"), other, []string{source})...).do().want(200)
		b.request("GET", "/k", other...).do().want(200, digits)
		b.request("PUT", "/copy", append(customerKey(sourceKeyStart, "b"), source, sseHeader+": AES256")...).do().wantHeader(sseHeader, "AES256")
		b.request("GET", "/copy").do().want(200, digits).wantHeader(sseHeader, "AES256")
		b.request("GET", "/copy", mine...).do().wantError(400, "InvalidRequest")
	})
}

func TestEveryPartNeedsTheUploadsKey(t *testing.T) {
	withAndWithoutScript(t, func(_ *testing.T, b *bucket) {
		mine := customerKey(sseHeader, "a")
		u := b.startUploadWith("k", mine...)
		part := u.target() + "&partNumber=1"
		b.request("PUT", part).with(digits).do().wantError(400, "InvalidRequest")
		b.request("PUT", part, customerKey(sseHeader, "b")...).with(digits).do().wantError(400, "InvalidRequest")
		etag := b.request("PUT", part, mine...).with(digits).do().want(200).header.Get("etag")
		u.completeWith(etag, customerKey(sseHeader, "b")...).wantError(400, "InvalidRequest")
		u.completeWith(etag).want(200)
		b.request("GET", "/k").do().wantError(400, "InvalidRequest")
		b.request("GET", "/k?partNumber=1", mine...).do().want(206, digits)
	})
}

func TestAnUploadsChecksumsNeedItsKey(t *testing.T) {
	withAndWithoutScript(t, func(t *testing.T, b *bucket) {
		mine, other := customerKey(sseHeader, "a"), customerKey(sseHeader, "b")
		u := b.startUploadWith("k", append(mine, "x-amz-checksum-algorithm: CRC64NVME")...)
		part := b.request("PUT", u.target()+"&partNumber=1", mine...).with(digits).do().want(200)
		etag, sum := part.header.Get("etag"), "<ChecksumCRC64NVME>"+part.header.Get("x-amz-checksum-crc64nvme")+"<"

		b.request("GET", u.target(), mine...).do().want(200, sum)
		b.request("GET", u.target(), other...).do().wantError(400, "InvalidRequest")
		keyless := b.request("GET", u.target()).do().want(200, "<PartNumber>1<")
		equal(t, "a checksum is listed without the key", strings.Contains(keyless.body, sum), false)

		for range 2 { // the second is a retry
			u.completeWith(etag).wantError(400, "InvalidRequest")
			u.completeWith(etag, other...).wantError(400, "InvalidRequest")
			u.completeWith(etag, mine...).want(200, sum)
		}
	})
}

func TestAGuessAtAPartsChecksumNeedsTheKey(t *testing.T) {
	b, mine := newBucket(t), customerKey(sseHeader, "a")
	const right, wrong = "NhCmhg==", "AAAAAA=="
	for _, headers := range [][]string{mine, append(mine, "x-amz-checksum-algorithm: CRC32")} {
		u := b.startUploadWith("k", headers...)
		etag := b.request("PUT", u.target()+"&partNumber=1", append(mine, "x-amz-checksum-crc32: "+right)...).with("hello").do().want(200).header.Get("etag")
		guess := func(sum string, key ...string) reply {
			return b.request("POST", u.target(), key...).with("<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>" + etag +
				"</ETag><ChecksumCRC32>" + sum + "</ChecksumCRC32></Part></CompleteMultipartUpload>").do()
		}
		for _, sum := range []string{wrong, right} {
			guess(sum).wantError(400, "InvalidRequest")
			guess(sum, customerKey(sseHeader, "b")...).wantError(400, "InvalidRequest")
		}
		guess(wrong, mine...).wantError(400, "InvalidPart")
		guess(right, mine...).want(200)
		guess(right, mine...).want(200) // a retry
	}
}

func TestBadEncryptionHeadersStoreNothing(t *testing.T) {
	b := newBucket(t)
	key := customerKey(sseHeader, "a")
	b.request("PUT", "/k", sseHeader+": aws:kms").do().wantError(501, "NotImplemented")
	b.request("PUT", "/k", sseHeader+": ROT13").do().wantError(400, "InvalidArgument")
	b.request("PUT", "/k", append(key, sseHeader+": AES256")...).do().wantError(400, "InvalidArgument")
	b.request("PUT", "/k", sseHeader+"-customer-algorithm: DES", key[1], key[2]).do().wantError(400, "InvalidEncryptionAlgorithmError")
	b.request("PUT", "/k", customerKey(sseHeader, "ab")...).do().wantError(400, "InvalidArgument")
	b.wantKeys()
}

func TestWhatAScriptMakesOfAnUploadIsEncryptedToo(t *testing.T) {
	b := newBucket(t)
	b.attach(`export default { async fetch(request) {
		if (request.method !== "PUT") return fetch(request);
		const body = (await request.text()).toUpperCase() + [...request.headers.keys()].filter((name) => name.includes("customer"));
		return fetch(request.url + ".loud", { method: "PUT", body });
	} }`)
	key := customerKey(sseHeader, "a")
	b.request("PUT", "/k", key...).with("secret").do().want(200)
	b.request("GET", "/k.loud").do().wantError(400, "InvalidRequest")
	equal(t, "body", b.request("GET", "/k.loud", key...).do().body, "SECRET")
}
