// Loaded when a script has a literal with the flag d or v, which the engine
// lacks and the bundler has turned into `new RegExp(...)`.

// Without set operations, nested classes and strings, v means what u does.
function usesSets(pattern: string): boolean {
  let inClass = false;
  for (const [token] of pattern.matchAll(/\\p\{(?:RGI_|Basic_Emoji|Emoji_Keycap)|\\.|--|&&|[[\]]/gs)) {
    if (token.length > 2 || (inClass && ["[", "--", "&&", "\\q"].includes(token))) return true;
    if (token === "[" || token === "]") inClass = token === "[";
  }
  return false;
}

function lower(args: unknown[]): unknown[] {
  const [pattern, flags] = args;
  if (typeof flags !== "string" || !/[dv]/.test(flags)) return args;
  const source = pattern instanceof Native ? pattern.source : String(pattern);
  if (flags.includes("d")) throw new SyntaxError(`/${source}/${flags}: the flag d (match indices) is not supported`);
  if (usesSets(source)) throw new SyntaxError(`/${source}/${flags}: the set operations and strings of the flag v are not supported`);
  return [pattern, flags.replace("v", "u")];
}

const Native = globalThis.RegExp;

function RegExp(...args: unknown[]): unknown {
  return new.target ? Reflect.construct(Native, lower(args), new.target) : Reflect.apply(Native, undefined, lower(args));
}
RegExp.prototype = Native.prototype;
globalThis.RegExp = Object.setPrototypeOf(RegExp, Native);

export {};
