import { Buffer, isAscii, isUtf8, transcode } from "node:buffer";

const hex = (buffer) => buffer.toString("hex");
const abc = () => Buffer.from("abcabc");
const encodings = ["utf8", "UTF-8", "ucs2", "latin1", "binary", "ascii", "hex", "base64", "base64url"];
const code = (fn) => { try { return fn(); } catch (error) { return error.code; } };

export const bufferEncodings = [
  ...["", "aé€😀", "a\ud800b", "4a4B7", "4azz4b", "YQ", "YQ==YQ==", "Y W\nJ-_/+", "YWJjZ"].map((text) => () =>
    encodings.map((encoding) => hex(Buffer.from(text, encoding)))),
  ...["", "61c3a9e282ac", "f09f9861ff80", "eda080c0af", "efbbbf61", "3dd800", "fbff"].map((bytes) => () =>
    encodings.map((encoding) => Buffer.from(bytes, "hex").toString(encoding))),
  () => [Buffer.byteLength("é😀"), Buffer.byteLength("YQ==", "base64"), Buffer.byteLength("ab", "ucs2"), Buffer.byteLength(new Uint16Array(2))],
  () => Buffer.from("a", "utf7"),
  () => abc().toString("utf7"),
  () => [[1], [1, 3], [-1, 99], [4, 2], [NaN, 1.9]].map((range) => abc().toString("utf8", ...range)),
  () => ["hex", "HEX", "", undefined, "toString"].map(Buffer.isEncoding),
  () => [isUtf8(abc()), isUtf8(Buffer.of(255)), isAscii(abc()), isAscii(Buffer.from("é"))],
  () => [hex(transcode(Buffer.from("é€"), "utf8", "latin1")), hex(transcode(Buffer.from("é€"), "utf8", "ucs2"))],
  () => [abc().utf8Slice(1, 3), abc().hexWrite("ffff", 5), abc().latin1Slice()],
];

export const bufferMaking = [
  () => [[1, 257, -1, "3", 1.9], new Uint16Array([258]), { length: 2, 0: 7 }, { type: "Buffer", data: [9] }, new String("a")].map((v) => hex(Buffer.from(v))),
  () => [1, null, undefined, {}].map((value) => code(() => Buffer.from(value))),
  () => { const memory = new ArrayBuffer(4), b = Buffer.from(memory, 1, 2); b.fill(7); return [b.byteOffset, ...new Uint8Array(memory)]; },
  () => [[5], [1, 4]].map((range) => code(() => Buffer.from(new ArrayBuffer(4), ...range))),
  () => [[2], [5, "ab"], [3, 257], [3, "YQ", "base64"], [3, Buffer.of(1, 2)], [2, ""], [0, "a"]].map((args) => hex(Buffer.alloc(...args))),
  () => [[-1], ["1"], [NaN], [2, "zz", "hex"]].map((args) => code(() => Buffer.alloc(...args))),
  () => [undefined, 2, 9].map((length) => hex(Buffer.concat([abc(), new Uint8Array([1])], length))),
  () => Buffer.concat(["a"]),
  () => hex(Buffer.copyBytesFrom(new Uint16Array([1, 2, 3]), 1, 1)),
  () => [Buffer(2).length, new Buffer("ab").length, abc() instanceof Buffer, abc().constructor === Buffer, Buffer.name, Buffer.isBuffer(new Uint8Array())],
  () => [abc().subarray(1), abc().slice(-2), abc().map((b) => b + 1), abc().filter((b) => b > 97)].map((b) => [Buffer.isBuffer(b), `${b}`]),
  () => { const b = abc(); b.slice(1, 2)[0] = 65; Buffer.from(b)[0] = 66; return [`${b}`, b, new TextDecoder().decode(b.subarray(1))]; },
  () => new Response(abc().subarray(2, 4)).text(),
];

export const bufferMethods = [
  ...["indexOf", "lastIndexOf", "includes"].map((method) => () =>
    [["b"], ["bc", 2], ["a", -3], ["a", -99], ["a", 99], [98 + 256], [""], ["", 99], ["", -99], ["6263", "hex"], [Buffer.from("ca")], ["x"], ["a", null]]
      .map((args) => abc()[method](...args))),
  () => abc().indexOf({}),
  () => [["€€€"], ["xy", 5], ["xyz", 1, 2], ["ffff", "hex"], ["ffff", 1, "hex"], ["xyz", 1, 5, "ucs2"]].map((args) => { const b = abc(); return [b.write(...args), hex(b)]; }),
  () => [["a", 7], ["a", -1], [1]].map((args) => code(() => abc().write(...args))),
  () => [["xy"], ["xy", 1, 4], ["ff", "hex"], ["ff", 4, "hex"], [1, 4, 2], [true]].map((args) => hex(abc().fill(...args))),
  () => [[], [1], [0, 4], [0, 1, 2], [9], [0, 3, 1]].map((args) => { const to = Buffer.alloc(3); return [abc().copy(to, ...args), hex(to)]; }),
  () => { const b = abc(); b.copy(b, 1); return `${b}`; },
  () => [abc().equals(abc()), abc().compare(Buffer.from("abd")), abc().compare(abc(), 3, 6, 0, 3), Buffer.compare(abc(), Buffer.of())],
  () => abc().equals("abcabc"),
  () => [hex(abc().swap16()), hex(Buffer.from("abcdefgh").swap64()), code(() => abc().swap32())],
];

const kinds = ["Int16", "UInt16", "Uint32", "Int32", "Float", "Double"].flatMap((kind) => [`${kind}LE`, `${kind}BE`]).concat("Int8", "UInt8");
const written = (kind, value, ...size) => code(() => {
  const b = Buffer.alloc(10).subarray(1);
  return [b[`write${kind}`](value, 1, ...size), hex(b), b[`read${kind}`](1, ...size)];
});

export const bufferNumbers = [
  ...[-2, 200.7, 2 ** 31, "7"].map((value) => () => kinds.map((kind) => written(kind, value))),
  ...[-2n, 2n ** 63n].map((value) => () => ["BigInt64LE", "BigUInt64BE"].map((kind) => written(kind, value))),
  ...[[-70000, 3], [2 ** 47, 6], [1, 7]].map((args) => () => ["IntLE", "IntBE", "UIntLE", "UIntBE"].map((kind) => written(kind, ...args))),
  () => [undefined, 3, -1, 0.5, "0", NaN].map((offset) => code(() => abc().readUInt32BE(offset))),
  () => abc().readDoubleBE(),
];
