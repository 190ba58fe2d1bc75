// Writes tables.zip by asking the ICU in Node.js how each locale formats things.
// Each file in it is lines of "key<TAB>value". A regional one holds only what
// differs from its language's. In a template, {type} is a part to fill in, and
// {type:text} is one that has its text or, in a date, its style.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { crc32, deflateRawSync } from "node:zlib";

const regions = {
  en: "AE AU CA DE DK FI GB HK IE IL IN KE MY NG NL NZ PH PK SE SG ZA 001 150",
  es: "AR BO CL CO CR CU DO EC GT HN MX NI PA PE PR PY SV US UY VE 419",
  fr: "BE CA CH DZ LU MA TN", de: "AT CH LI LU", pt: "PT", it: "CH", nl: "BE", sv: "FI", zh: "HK TW", ar: "AE DZ EG IQ JO KW LB MA QA SA TN",
};
const languages = "ar bg bn ca cs da de el en es et fi fil fr he hi hr hu id is it ja ko lt lv ms nb nl no pl pt ro ru sk sl sr sv sw ta th tr uk ur vi zh";

const product = (...lists) => lists.reduce((all, list) => all.flatMap((head) => list.map((item) => [...head, item])), [[]]);
const range = (length) => Array.from({ length }, (_, i) => i);

function numberTemplate(format, value, open = []) {
  const template = format.formatToParts(value).map(({ type, value }) => {
    if (["integer", "group", "decimal", "fraction"].includes(type)) return "{number}";
    return type === "literal" ? value : open.includes(type) ? `{${type}}` : `{${type}:${value}}`;
  });
  return template.join("").replace(/(\{number\})+/, "{number}");
}

// plurals sets key.CATEGORY where it differs from key, and key.=1 where 1 is a case of its own.
function plurals(table, locale, key, samples, template) {
  const rules = new Intl.PluralRules(locale), forms = {};
  for (const n of samples) forms[rules.select(n)] ??= template(n);
  table[key] = forms.other ?? Object.values(forms)[0];
  for (const [category, form] of Object.entries(forms)) if (form !== table[key]) table[`${key}.${category}`] = form;
  if (samples.includes(1) && template(1) !== forms[rules.select(1)]) table[`${key}.=1`] = template(1);
}

function numbers(table, locale) {
  const format = (options) => new Intl.NumberFormat(locale, options);
  const parts = (options, n, type) => format(options).formatToParts(n).filter((p) => p.type === type).map((p) => p.value);
  const money = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" };
  table.numberingSystem = format().resolvedOptions().numberingSystem;
  table.digits = range(10).map((n) => format().format(n)).join("");
  table.nan = parts({}, NaN, "nan")[0];
  table.exponent = parts({ notation: "scientific" }, 1, "exponentSeparator")[0];
  table.groupFrom = parts({}, 1000, "group").length ? 4 : 5;
  const styles = { decimal: {}, percent: { style: "percent" }, currency: money, accounting: { ...money, currencySign: "accounting" } };
  for (const [name, options] of Object.entries(styles)) {
    table[name] = numberTemplate(format(options), 1, ["currency"]);
    for (const sign of "+-") table[name + sign] = numberTemplate(format({ ...options, signDisplay: "always" }), +(sign + 1), ["currency"]);
    table[`${name}.point`] = parts({ ...options, minimumFractionDigits: 1 }, 1, "decimal")[0];
    table[`${name}.group`] = parts(options, 1e9, "group")[0];
    table[`${name}.groupSize`] = [...parts(options, 1e9, "integer").at(-2)].length;
  }
  for (const [currency, currencyDisplay] of product(Intl.supportedValuesOf("currency"), ["symbol", "narrowSymbol"])) {
    const [symbol] = parts({ style: "currency", currency, currencyDisplay }, 1, "currency");
    if (symbol !== (table[`symbol.${currency}`] ?? currency)) table[`${currencyDisplay}.${currency}`] = symbol;
  }
  for (const [compactDisplay, power] of product(["short", "long"], range(20).slice(3))) {
    const compact = format({ notation: "compact", compactDisplay, numberingSystem: "latn", useGrouping: false, maximumFractionDigits: 1 });
    const shown = compact.formatToParts(9 * 10 ** power).find((p) => p.type === "integer").value.length, scale = power + 1 - shown;
    const samples = [1.5, 2, 3, 5, 1, 10, 11, 20, 21, 22, 23, 10.5, 100, 101, 102, 103, 105, 111, 100.5, 1000].filter((n) => `${Math.trunc(n)}`.length === shown);
    table[`${compactDisplay}.${power}.scale`] = scale;
    plurals(table, locale, `${compactDisplay}.${power}`, scale ? samples : [5], (n) => numberTemplate(compact, n * 10 ** scale));
  }
  if (!locale.startsWith("en")) return;
  for (const currency of Intl.supportedValuesOf("currency")) {
    const named = format({ style: "currency", currency, currencyDisplay: "name", minimumFractionDigits: 0 });
    plurals(table, locale, `name.${currency}`, [1, 2], (n) => numberTemplate(named, n));
  }
  const units = [...Intl.supportedValuesOf("unit"), "kilometer-per-hour", "mile-per-hour", "meter-per-second", "mile-per-gallon",
    ...product(["", "kilo", "mega", "giga"], ["bit", "byte"]).map((unit) => `${unit.join("")}-per-second`)];
  for (const [unit, unitDisplay] of product(units, ["short", "narrow", "long"])) {
    plurals(table, locale, `${unitDisplay}.${unit}`, [1, 2], (n) => numberTemplate(format({ style: "unit", unit, unitDisplay }), n));
  }
}

// Every field of the probe has one digit, so padding shows.
const probe = Date.UTC(2033, 1, 3, 4, 5, 6);
const series = {
  month: range(12).map((i) => Date.UTC(2033, i, 3)),
  weekday: range(7).map((i) => Date.UTC(2033, 1, 6 + i)),
  dayPeriod: range(24).map((i) => Date.UTC(2033, 1, 3, i, 5)),
};

function dates(table, locale) {
  const format = (options) => new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
  const part = (f, time, type) => f.formatToParts(time).find((p) => p.type === type).value.replaceAll("\u202f", " ");
  const lists = [];
  const template = (options) => {
    const f = format(options);
    return f.formatToParts(probe).map(({ type, value }) => {
      if (type === "literal") return value.replaceAll("\u202f", " "); // as V8's format() does
      if (type === "timeZoneName") return `{${type}}`;
      if (type === "era") return `{${type}:${value}}`;
      if (/^\p{Nd}+$/u.test(value)) return [...value].length === 2 ? `{${type}:2-digit}` : `{${type}}`;
      const names = series[type].map((time) => part(f, time, type)).join("|");
      if (!lists.includes(names)) table[`names${lists.push(names) - 1}`] = names;
      return `{${type}:names${lists.indexOf(names)}}`;
    }).join("");
  };
  // A key has the first letter of each option, "w" standing for narrow and "-" for none.
  const key = (values) => values.map((v) => (v === "narrow" ? "w" : v?.[0] ?? "-")).join("");
  const digits = [undefined, "numeric", "2-digit"], words = ["narrow", "short", "long"], styles = [undefined, "full", "long", "medium", "short"];

  table.calendar = format().resolvedOptions().calendar;
  table.yearOffset = part(format({ numberingSystem: "latn" }), probe, "year") - 2033;
  table.hourCycle = format({ hour: "numeric" }).resolvedOptions().hourCycle;
  table.hourCycle12 = part(format({ hour: "numeric", hour12: true }), 0, "hour") === "0" ? "h11" : "h12";
  const clock = { hour: "numeric", minute: "numeric", second: "numeric" }, time = template(clock);
  for (const values of product([undefined, ...words], digits, [...digits, ...words], digits).slice(1)) {
    const [weekday, year, month, day] = values, options = { weekday, year, month, day };
    const both = template({ ...options, ...clock });
    table[`date.${key(values)}`] = template(options);
    table[`both.${key(values)}`] = both.replace(both.includes(time) ? time : /\{(hour|dayPeriod).*\{(second|dayPeriod)[^}]*\}/, "{time}");
  }
  for (const [hours, hourCycle] of [[12, "h12"], [24, "h23"]]) {
    for (const values of product(digits, digits, digits, [undefined, "short", "long"]).slice(3)) {
      const [hour, minute, second, timeZoneName] = values;
      table[`time${hours}.${key(values)}`] = template({ hour, minute, second, timeZoneName, hourCycle });
    }
    for (const [dateStyle, timeStyle] of product(styles, styles).slice(1)) {
      table[`style${hours}.${key([dateStyle, timeStyle])}`] = template({ dateStyle, timeStyle, hourCycle });
    }
  }
  const zoneName = (timeZone, timeZoneName, time) => part(format({ timeZone, timeZoneName }), time, "timeZoneName");
  for (const [sign, zone] of [["+", "Etc/GMT-1"], ["-", "Etc/GMT+1"]]) {
    table[`offset${sign}`] = zoneName(zone, "longOffset", probe).replace(/\p{Nd}+(.)\p{Nd}+/u, (_, colon) => ((table.offsetColon = colon), "{offset}"));
  }
  for (const [[zone, offsets], width] of product([...groups.values()], ["short", "long"])) {
    seasons.forEach((time, i) => {
      const name = zoneName(zone, width, time);
      if (!/\p{Nd}/u.test(name)) table[`${width}.${zone}.${offsets[i]}`] = name;
    });
  }
}

// Zones that have the same names in English share those of the first in every locale.
const seasons = [Date.UTC(2026, 0, 15), Date.UTC(2026, 6, 15)], groups = new Map(), zones = {};
const goZones = readFileSync(`${execFileSync("go", ["env", "GOROOT"]).toString().trim()}/lib/time/zoneinfo.zip`, "latin1");
const zoneNames = goZones.matchAll(/PK\x01\x02[^]{42}([\w/+-]+?)(?=PK[\x01\x05])/g).map(([, name]) => name);
for (const timeZone of ["UTC", ...zoneNames]) {
  if (timeZone === "Factory") continue;
  const names = (locale, timeZoneName) => seasons.map((time) => new Intl.DateTimeFormat(locale, { timeZone, timeZoneName }).formatToParts(time).at(-1).value);
  const group = `${names("en", "long")} ${names("en", "short")} ${names("en-GB", "short")}`;
  const minutes = (offset) => (offset.includes("-") ? -1 : 1) * (offset.slice(4, 6) * 60 + +offset.slice(7));
  if (!groups.has(group)) groups.set(group, [timeZone, names("en", "longOffset").map(minutes)]);
  const isUTC = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone === "UTC";
  zones[timeZone.toLowerCase()] = `${isUTC ? "UTC" : timeZone}|${groups.get(group)[0]}`;
}

const currencies = {};
for (const currency of Intl.supportedValuesOf("currency")) {
  const digits = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits;
  if (digits !== 2) currencies[currency] = digits;
}

function tableOf(locale) {
  const table = {};
  numbers(table, locale);
  dates(table, locale);
  gc(); // formatters hold memory that V8 does not count
  return table;
}

const files = { _zones: zones, _currencies: currencies };
for (const language of languages.split(" ")) {
  const base = (files[language] = tableOf(language));
  for (const region of regions[language]?.split(" ") ?? []) {
    const table = tableOf(`${language}-${region}`), changed = Object.keys({ ...base, ...table }).filter((key) => table[key] !== base[key]);
    files[`${language}-${region}`] = Object.fromEntries(changed.map((key) => [key, table[key] ?? ""]));
  }
}

const little = (width, ...values) => Buffer.from(values.flatMap((n) => range(width).map((i) => (n >>> (8 * i)) & 255)));
let entries = Buffer.of(), directory = Buffer.of();
for (const [name, table] of Object.entries(files)) {
  const text = Buffer.from(Object.entries(table).map((pair) => `${pair.join("\t")}\n`).join("")), packed = deflateRawSync(text, { level: 9 });
  const header = [little(2, 20, 0, 8, 0, 33), little(4, crc32(text), packed.length, text.length), little(2, name.length, 0)];
  directory = Buffer.concat([directory, little(4, 0x02014b50), little(2, 20), ...header, little(2, 0, 0, 0), little(4, 0, entries.length), Buffer.from(name)]);
  entries = Buffer.concat([entries, little(4, 0x04034b50), ...header, Buffer.from(name), packed]);
}
const count = Object.keys(files).length;
writeFileSync("tables.zip", Buffer.concat([entries, directory, little(4, 0x06054b50, 0), little(2, count, count), little(4, directory.length, entries.length), little(2, 0)]));
