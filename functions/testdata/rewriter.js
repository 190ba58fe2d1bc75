import { all, attempt, bytes, checking, sleep } from "./cases.js";

const T = "TypeError", HTML = { html: true };

// trickle sends text a byte at a time.
const trickle = (text) => ReadableStream.from([...new TextEncoder().encode(text)].map((byte) => bytes(byte)));
const run = (html, selector, handlers) => new HTMLRewriter().on(selector, handlers).transform(new Response(html)).text();
const edit = (html, selector, element) => run(html, selector, { element });
const scan = (html, handlers) => new HTMLRewriter().onDocument(handlers).transform(new Response(html)).text();
const collect = async (fn) => { const seen = []; await fn((...values) => void seen.push(...values)); return seen; };
const surround = (e) => [1, 2].forEach((n) => e.before("b" + n).after("a" + n).prepend("p" + n).append("x" + n));
const why = (promise) => promise.catch((e) => e.message);

const PAGE = `<a id=1 class="x y" lang=en-GB type=TEXT><b id=2 x=A></b><i id=3 x><b id=4></b></i><br id=5><b id=6></b></a><a id=7></a>`;
const selections = {
  "*": "1234567", "B": "246", ".y": "1", ".Y": "", "#\\33": "3", "a b": "246", "a>b": "26", "a > * b": "4", "i,b , i": "2346", "br b": "",
  "[X]": "23", "[x=a]": "", "[x='a' i]": "2", "[type=text]": "1", "[type=text s]": "", "[class~=x]": "1", "[lang|=en]": "1",
  "[class^='x ']": "1", "[class$=y]": "1", '[class*=" "]': "1", "[x^='']": "", ":first-child": "124", ":nth-child(even)": "367",
  ":nth-child(-n + 2)": "12347", "b:first-of-type": "24", "b:nth-of-type(2)": "6", ":not(a, b)": "35", "a :not([x])": "456",
};

const cases = {
  "selectors": [async () => Object.fromEntries(await Promise.all(Object.keys(selections).map(async (selector) =>
    [selector, (await collect((see) => edit(PAGE, selector, (e) => see(e.getAttribute("id"))))).join("")]))), selections],
  "selectors that cannot stream, or are malformed": [() => all(...["a+b", "a~b", "a>", "a,", "::before", ":last-child", ":not(a b)", ":nth-child(n2)", "[x=1]", "#1"]
    .map((selector) => () => new HTMLRewriter().on(selector, {}))), Array(10).fill(T)],
  "insertions keep their order": [() => edit("<p>i</p><br><svg><g/></svg>", "p,br,g", surround),
    "b1b2<p>p2p1ix1x2</p>a2a1b1b2<br>a2a1<svg>b1b2<g/>a2a1</svg>"],
  "removals": [() => all(...["remove", "removeAndKeepContent", "replace", "setInnerContent"].map((method) => () =>
    edit("<p>i<b>j</b></p>", "p", (e) => { surround(e); e[method]("<"); }))),
    ["b1b2a2a1", "b1b2p2p1i<b>j</b>x1x2a2a1", "b1b2&lt;a2a1", "b1b2<p>&lt;</p>a2a1"]],
  "handlers see removed content, and cannot bring it back": [() => collect(async (see) => see(await edit("<p><b>c</b></p>", "*", (e) => {
    see(e.removed);
    e.tagName === "p" ? e.setInnerContent("<i>", HTML) : surround(e);
  }))), [false, true, "<p><i></p>"]],
  "attributes keep their spelling": [() => collect(async (see) => see(await edit("<A  HREF='a&amp;b'\n x y = z w=1 W=2 v=>t</A>", "a", (e) => {
    see([...e.attributes].join(" "), e.getAttribute("HrEF"), e.getAttribute("no"), e.hasAttribute("x"));
    e.setAttribute("N", '"<&').setAttribute("Y", 1).removeAttribute("w");
  }))), ["href,a&amp;b x, y,z w,1 w,2 v,", "a&amp;b", null, true, `<A HREF='a&amp;b' x y="1" v n="&quot;<&">t</A>`]],
  "names and comments cannot break out": [() => all(
    ...["", "a b", "a=", "a>"].map((name) => () => edit("<p>", "p", (e) => void e.setAttribute(name, ""))),
    ...["", "1", "a>"].map((name) => () => edit("<p>", "p", (e) => { e.tagName = name; })),
    ...["-->", "--!>", ">", "->"].map((text) => () => scan("<!---->", { comments(c) { c.text = text; } })),
  ), Array(11).fill(T)],
  "end tags": [() => all(
    () => edit("<p a>x</P >", "p", (e) => { e.tagName = "h1"; }),
    () => edit("<ul><li>a</ul>", "li", (e) => e.onEndTag(async (tag) => { await sleep(1); tag.before(tag.name).after("!"); })),
    () => edit("<p>a</b></p>", "p", (e) => e.onEndTag((tag) => void tag.remove())),
    () => edit("<br>", "br", (e) => e.onEndTag(() => {})),
  ), ["<h1 a>x</h1>", "<ul><li>aul</ul>!", "<p>a</b>", T]],
  "the document": [() => collect(async (see) => see(await scan(`<!DOCTYPE Html PUBLIC "p" 's'><!doctype><!--c--><?x>`, {
    doctype: (d) => see(d.name, d.publicId, d.systemId),
    comments(c) { see(c.text); c.text = "n"; },
    end: (end) => void end.append("<").append("<", HTML),
  }))), ["html", "p", "s", null, null, null, "c", "?x", `<!DOCTYPE Html PUBLIC "p" 's'><!doctype><!--n--><!--n-->&lt;<`]],
  "text arrives in chunks that split no character": [() => collect(async (see) => {
    let text = "";
    see(await run(trickle("a<p>é😀 &amp; <b>1 < 2</b><script>'<b>'</script></p>"), "p", { text(chunk) {
      text += chunk.text;
      if (chunk.lastInTextNode) { chunk.replace(`[${text}]`, HTML); text = ""; } else chunk.remove();
    } }));
  }), ["a<p>[é😀 &amp; ]<b>[1 < 2]</b><script>['<b>']</script></p>"]],
  "handlers run in order, as methods, one at a time": [() => collect((see) => {
    const named = (name) => ({ name, async element() { await sleep(3 - this.name); see("e" + this.name); }, comments() { see("c" + this.name); }, end() { see("z" + this.name); } });
    return new HTMLRewriter().onDocument(named(0)).on("b", named(1)).on("*", named(2)).onDocument(named(3)).transform(new Response("<b><!---->")).text();
  }), ["e1", "e2", "c1", "c2", "c0", "c3", "z3", "z0"]],
  "a script ends where a browser ends it": [() => edit("<script><!--<!<script></script><b>--></script><b><title><b></title>", "b", (b) => void b.before("!")),
    "<script><!--<!<script></script><b>--></script>!<b><title><b></title>"],
  "namespaces": [() => collect((see) => edit("<svg><title><a></a></title><a/><p><math><mi>", "*", (e) => see(e.namespaceURI.split("/").pop()))),
    ["svg", "svg", "xhtml", "svg", "xhtml", "MathML", "MathML"]],
  "bodies as content": [() => edit("<p></p>", "p", (e) => void e.append(new Response("<i>"), HTML).append("!").before(trickle("<é>"))), "&lt;é&gt;<p><i>!</p>"],
  "a charset": [() => collect(async (see) => {
    const response = new HTMLRewriter().on("p", { element: (e) => void e.prepend("€☃"), text: (t) => see(t.text) })
      .transform(new Response(bytes(60, 112, 62, 0xe9), { status: 404, headers: { "content-type": "text/html; charset=latin1" } }));
    see(response.status, String.fromCharCode(...await response.bytes()));
  }), ["é", "", 404, "<p>\x80&#9731;\xe9"]],
  "misuse": [async () => {
    let kept;
    await edit("<p>", "p", (e) => { kept = e; });
    const transform = (response) => () => new HTMLRewriter().transform(response).body, used = new Response("a");
    await used.text();
    return all(() => kept.tagName, () => scan("a", { text: (t) => kept.setAttribute.call(t, "a", "b") }), () => new HTMLRewriter().on("a", { element: 1 }),
      transform("a"), transform(used), transform(new Response("a", { headers: { "content-type": "text/html; charset=utf-16" } })), transform(new Response(null)));
  }, [T, T, T, T, T, T, null]],
  "failures reach the reader": [() => all(
    () => edit("<p>", "p", () => { throw new RangeError(); }),
    () => edit("<p>", "p", async () => { throw new SyntaxError(); }),
    () => scan(new ReadableStream({ pull() { throw new URIError(); } }), {}),
  ), ["RangeError", "SyntaxError", "URIError"]],
  "it reads only as fast as it is read, and passes a cancel on": [async () => {
    let pulls = 0, cancelled = false;
    const endless = new ReadableStream({ pull(c) { pulls++; c.enqueue(new Uint8Array(200_000)); }, cancel() { cancelled = true; } });
    const reader = new HTMLRewriter().transform(new Response(endless)).body.getReader();
    await reader.read();
    await sleep(5);
    await reader.cancel();
    await sleep(1);
    return [pulls < 8, cancelled];
  }, [true, true]],
  "bytes that are not text survive": [async () => [...await new HTMLRewriter().onDocument({ text() {} }).transform(new Response(bytes(0xff, 0, 0xe9))).bytes()], [0xff, 0, 0xe9]],
  "limits": [async () => [
    await why(scan("<b>".repeat(100_001), {})), await why(edit(`<b ${"a ".repeat(10_001)}>`, "[z]", () => {})),
    await attempt(() => new HTMLRewriter().on(":not(".repeat(33) + "a", {})), await attempt(() => new HTMLRewriter().on("a".repeat(16_385), {})),
  ], ["more than 100000 elements are open at once", "a tag has more than 10000 attributes", T, T]],
};

export default checking(cases);
