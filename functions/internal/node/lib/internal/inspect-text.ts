// The text of util.inspect: colours, quotes, and the breaking of lines.

export const colors: Record<string, [on: number, off: number]> = {
  reset: [0, 0], bold: [1, 22], dim: [2, 22], italic: [3, 23], underline: [4, 24], blink: [5, 25],
  inverse: [7, 27], hidden: [8, 28], strikethrough: [9, 29], gray: [90, 39], grey: [90, 39], bgGray: [100, 49],
};
["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"].forEach((name, i) => {
  colors[name.toLowerCase()] = [30 + i, 39];
  colors[`${name.toLowerCase()}Bright`] = [90 + i, 39];
  colors[`bg${name}`] = [40 + i, 49];
  colors[`bg${name}Bright`] = [100 + i, 49];
});

export const styles: Record<string, string> = {
  special: "cyan", number: "yellow", bigint: "yellow", boolean: "yellow", undefined: "grey",
  null: "bold", string: "green", symbol: "green", date: "magenta", regexp: "red",
};

export const paint = (text: string, [on, off]: [number, number]) => `\x1b[${on}m${text}\x1b[${off}m`;

export const stripEscapes = (text: string) =>
  text.includes("\x1b") ? text.replace(/\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]/g, "") : text;

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const escapes: Record<string, string> = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\" };

/** Quotes with whichever mark needs no escaping. */
export function quote(text: string): string {
  const mark = ["'", '"', "`"].find((mark) => !text.includes(mark) && !(mark === "`" && text.includes("${"))) ?? "'";
  const escaped = text.replace(/[\0-\x1f\x7f-\x9f\\']/g, (c) => {
    if (c === "'") return mark === "'" ? "\\'" : c;
    return escapes[c] ?? `\\x${c.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  });
  return mark + escaped + mark;
}

/**
 * Sets many short items out in rows of aligned columns, in a block that looks
 * about square. Items that are long, or far apart in length, are left alone.
 */
export function inColumns(items: string[], room: number, mostColumns: number, alignRight: boolean): string[] {
  const separator = ", ".length, lengths = items.map((item) => stripEscapes(item).length);
  const total = lengths.reduce((sum, length) => sum + length + separator, 0);
  const longest = lengths.reduce((a, b) => Math.max(a, b)), cell = longest + separator;
  if (cell * 3 >= room || (total / cell <= 5 && longest > 6)) return items;

  const characterAspect = 2.5, typicalCell = Math.max(cell - 3 - Math.sqrt(cell - total / items.length), 1);
  const square = Math.round(Math.sqrt(characterAspect * typicalCell * items.length) / typicalCell);
  const columns = Math.min(square, Math.floor(room / cell), mostColumns, 15);
  if (columns <= 1) return items;

  const widths = new Array<number>(columns).fill(0);
  lengths.forEach((length, i) => (widths[i % columns] = Math.max(widths[i % columns], length)));
  const rows: string[] = [];
  for (let first = 0; first < items.length; first += columns) {
    const row = items.slice(first, first + columns);
    const cells = row.map((item, i) => {
      const padding = " ".repeat(widths[i] - lengths[first + i]), last = i === row.length - 1;
      if (alignRight) return padding + item + (last ? "" : ", ");
      return last ? item : `${item}, ${padding}`;
    });
    rows.push(cells.join(""));
  }
  return rows;
}
