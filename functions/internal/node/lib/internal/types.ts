import { classOf } from "./native";

type Test = (value: any) => boolean;

const ofClass = (name: string): Test => (value) => classOf(value) === name;
const tagged = (...tags: string[]): Test => (value) => classOf(value) !== "" && tags.includes(value[Symbol.toStringTag]);

/** Asks a built-in method, which throws for any object but its own kind. The test before it spares most values the exception. */
function branded(Kind: Function, method: Function): Test {
  return (value) => {
    if (!(value instanceof Kind)) return false;
    try {
      method.call(value);
      return true;
    } catch {
      return false;
    }
  };
}

const typedArrayName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array).prototype, Symbol.toStringTag)!.get!;
const typed = (name: string): Test => (value) => ArrayBuffer.isView(value) && typedArrayName.call(value) === name;
const isTypedArray: Test = (value) => ArrayBuffer.isView(value) && typedArrayName.call(value) !== undefined;

const boxed = {
  isNumberObject: ofClass("Number"),
  isStringObject: ofClass("String"),
  isBooleanObject: ofClass("Boolean"),
  isBigIntObject: branded(BigInt, BigInt.prototype.valueOf),
  isSymbolObject: branded(Symbol, Symbol.prototype.valueOf),
};

export const types = {
  ...boxed,
  isBoxedPrimitive: (value: unknown) => Object.values(boxed).some((test) => test(value)),
  isDate: ofClass("Date"),
  isRegExp: ofClass("RegExp"),
  isNativeError: ofClass("Error"),
  isPromise: ofClass("Promise"),
  isProxy: ofClass("Proxy"),
  isArgumentsObject: ofClass("Arguments"),
  isMap: branded(Map, Map.prototype.has),
  isSet: branded(Set, Set.prototype.has),
  isWeakMap: branded(WeakMap, WeakMap.prototype.has),
  isWeakSet: branded(WeakSet, WeakSet.prototype.has),
  isMapIterator: tagged("Map Iterator"),
  isSetIterator: tagged("Set Iterator"),
  isAsyncFunction: tagged("AsyncFunction"),
  isGeneratorFunction: tagged("GeneratorFunction"),
  isGeneratorObject: tagged("Generator"),
  isModuleNamespaceObject: tagged("Module"),
  isCryptoKey: tagged("CryptoKey"),
  isKeyObject: tagged("KeyObject"),
  isArrayBuffer: ofClass("ArrayBuffer"),
  isAnyArrayBuffer: ofClass("ArrayBuffer"),
  isSharedArrayBuffer: (_: unknown) => false, // the engine has neither
  isExternal: (_: unknown) => false,
  isArrayBufferView: ArrayBuffer.isView,
  isTypedArray,
  isDataView: (value: unknown) => ArrayBuffer.isView(value) && !isTypedArray(value),
  ...Object.fromEntries(
    "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64"
      .split(" ")
      .map((element) => [`is${element}Array`, typed(`${element}Array`)]),
  ),
};

export const isError = (value: unknown): value is Error => value instanceof Error || types.isNativeError(value);

export const isIndex = (key: PropertyKey): boolean => typeof key === "string" && String(+key >>> 0) === key;

/** An object's own enumerable keys, symbols last. */
export function enumerableKeys(value: object): (string | symbol)[] {
  const symbols = Object.getOwnPropertySymbols(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
  return [...Object.keys(value), ...symbols];
}
