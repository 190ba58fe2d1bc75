// Buffer's read and write methods, from readInt8 to writeBigUInt64LE.
import { coded, needInteger, needType, outOfRange } from "./errors";

type Method = (this: Uint8Array, ...args: any[]) => number | bigint;

function checkOffset(bytes: Uint8Array, offset: number, size: number): void {
  if (Number.isInteger(offset) && offset >= 0 && offset + size <= bytes.length) return;
  needType("offset", offset, "number");
  if (Math.floor(offset) !== offset) throw outOfRange("offset", "an integer", offset);
  if (bytes.length < size) throw coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
  throw outOfRange("offset", `>= 0 and <= ${bytes.length - size}`, offset);
}

function checkValue(value: number | bigint, min: number | bigint, max: number | bigint): void {
  if (value < min || value > max) throw outOfRange("value", `>= ${min} and <= ${max}`, value);
}

function range(size: number, signed: boolean): [min: number, max: number] {
  const count = 256 ** size;
  return signed ? [-count / 2, count / 2 - 1] : [0, count - 1];
}

export const numberMethods: Record<string, Method> = {};

function define(name: string, read: Method, write: Method): void {
  for (const spelling of [name, name.replace("UInt", "Uint")]) {
    numberMethods[`read${spelling}`] = read;
    numberMethods[`write${spelling}`] = write;
  }
}

/** Defines the methods of a type that DataView knows. Those with bounds refuse values outside them. */
function fixed(name: string, viewType: string, size: number, bounds?: [number, number] | [bigint, bigint]): void {
  const { [`get${viewType}`]: get, [`set${viewType}`]: set } = DataView.prototype as any;
  const big = typeof bounds?.[0] === "bigint";
  for (const order of size === 1 ? [""] : ["LE", "BE"]) {
    const little = order === "LE";
    define(
      name + order,
      function (offset = 0) {
        checkOffset(this, offset, size);
        return get.call(new DataView(this.buffer), this.byteOffset + offset, little);
      },
      function (value, offset = 0) {
        if (big) needType("value", value, "bigint");
        else value = +value;
        if (bounds) checkValue(value, bounds[0], bounds[1]);
        checkOffset(this, offset, size);
        set.call(new DataView(this.buffer), this.byteOffset + offset, value, little);
        return offset + size;
      },
    );
  }
}

/** Defines the methods for integers of one to six bytes. */
function variable(name: string, signed: boolean, little: boolean): void {
  define(
    name,
    function (offset, size) {
      checkOffset(this, offset, needInteger("byteLength", size, 1, 6));
      let value = 0;
      for (let i = 0; i < size; i++) value = value * 256 + this[offset + (little ? size - 1 - i : i)];
      return signed && value >= 256 ** size / 2 ? value - 256 ** size : value;
    },
    function (value, offset, size) {
      checkValue(+value, ...range(needInteger("byteLength", size, 1, 6), signed));
      checkOffset(this, offset, size);
      let rest = Math.trunc(value);
      for (let i = 0; i < size; i++, rest = Math.floor(rest / 256)) this[offset + (little ? i : size - 1 - i)] = rest;
      return offset + size;
    },
  );
}

for (const size of [1, 2, 4]) {
  fixed(`Int${size * 8}`, `Int${size * 8}`, size, range(size, true));
  fixed(`UInt${size * 8}`, `Uint${size * 8}`, size, range(size, false));
}
fixed("BigInt64", "BigInt64", 8, [-(2n ** 63n), 2n ** 63n - 1n]);
fixed("BigUInt64", "BigUint64", 8, [0n, 2n ** 64n - 1n]);
fixed("Float", "Float32", 4);
fixed("Double", "Float64", 8);
variable("IntLE", true, true);
variable("IntBE", true, false);
variable("UIntLE", false, true);
variable("UIntBE", false, false);
