package functions_test

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/web"
)

func TestCryptoAgreesWithAnotherImplementation(t *testing.T) {
	f := newFixture(t)
	f.check(f.deployFile("test", "testdata/crypto/worker.js", 20_000))
	answer, err := f.run(get("test", "/"))
	f.check(err)
	expected, err := os.ReadFile("testdata/crypto/expected.json")
	f.check(err)
	var got, want map[string]any
	f.check(json.Unmarshal([]byte(answer), &got))
	f.check(json.Unmarshal(expected, &want))
	f.equal(len(got), len(want))
	for name := range want {
		if !reflect.DeepEqual(got[name], want[name]) {
			t.Errorf("%s:\n got %v\nwant %v", name, got[name], want[name])
		}
	}
}

func TestDigestStreamHashesABody(t *testing.T) {
	f := newFixture(t)
	f.serve(`
		const stream = new crypto.DigestStream("MD5"), aborted = new crypto.DigestStream("SHA-1");
		await request.body.pipeTo(stream);
		await aborted.abort("stopped");
		const hex = Array.from(new Uint8Array(await stream.digest), b => b.toString(16).padStart(2, "0")).join("");
		return new Response([hex, stream.bytesWritten, stream instanceof WritableStream, await aborted.digest.catch(String)].join())`)
	text := strings.Repeat("ledge", 100_000)
	f.answers(put(newBody(text)), fmt.Sprintf("%x,500000,true,stopped", md5.Sum([]byte(text))))
}

func TestCryptoNamesItsLimits(t *testing.T) {
	f := newFixture(t)
	f.serve(`
		const s = crypto.subtle, bytes = n => new Uint8Array(n), hash = "SHA-256";
		const rsa = modulusLength => s.generateKey({name: "RSA-PSS", hash, modulusLength, publicExponent: Uint8Array.of(3)}, false, ["sign"]);
		const stretch = await s.importKey("raw", bytes(1), "PBKDF2", false, ["deriveBits"]);
		return new Response(await {
			"/equal": () => [s.timingSafeEqual(bytes(2), bytes(2)), s.timingSafeEqual(bytes(1), Uint8Array.of(1))].join(),
			"/unequal": () => s.timingSafeEqual(bytes(1), bytes(2)),
			"/modulus": () => rsa(1 << 20),
			"/salt": async () => s.sign({name: "RSA-PSS", saltLength: 129}, (await rsa(1024)).privateKey, bytes(1)),
			"/primes": async () => s.importKey("jwk", {kty: "RSA", n: "_".repeat(172), e: "Aw", d: "", p: "", q: "AQ"}, {name: "RSA-PSS", hash}, false, ["sign"]),
			"/iv": async () => s.encrypt({name: "AES-GCM", iv: bytes(0)}, await s.generateKey({name: "AES-GCM", length: 128}, false, ["encrypt"]), bytes(1)),
			"/empty": async () => new Uint8Array(await s.deriveBits({name: "PBKDF2", hash, salt: bytes(0), iterations: 1}, stretch, 0)).length,
			"/der": () => s.importKey("pkcs8", bytes(5000), "Ed25519", false, ["sign"]),
			"/bits": () => s.deriveBits({name: "PBKDF2", hash, salt: bytes(1), iterations: 1}, stretch, 1 << 30),
		}[new URL(request.url).pathname]())`)
	f.answers(get("test", "/equal"), "true,false")
	f.answers(get("test", "/empty"), "0")
	for path, reason := range map[string]string{
		"/unequal": "TypeError: the inputs must have the same length",
		"/modulus": "OperationError: the RSA modulus must have from 1024 to 4096 bits",
		"/salt":    "OperationError: a saltLength of 129 is too long",
		"/der":     "DataError: the key data is 5000 bytes long, and the limit is 4096",
		"/primes":  "DataError",
		"/iv":      "OperationError",
		"/bits":    "OperationError: the length to derive",
	} {
		f.refuses(get("test", path), reason)
	}
}

func TestEndlessKeyDerivationFailsAlone(t *testing.T) {
	f := newFixture(t)
	f.check(f.deploy("test", handler(`
		if (request.url.endsWith("/")) return fetch(request);
		const salt = new Uint8Array(8), key = await crypto.subtle.importKey("raw", salt, "PBKDF2", false, ["deriveBits"]);
		await crypto.subtle.deriveBits({name: "PBKDF2", hash: "SHA-512", salt, iterations: 2e9}, key, 512).catch(() => {});
		return new Response("caught")`), 50))
	f.answers(attached(get("test", "/"), func(r *web.Request) *web.Response {
		f.refuses(get("test", "/derive"), "CPU time limit")
		return describe(r)
	}), "GET http://example.test:9000/")
}
