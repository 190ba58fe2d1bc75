import { all, checking } from "./cases.js";

const R = "RangeError", T = "TypeError";
const DAY = new Date("2024-03-05T00:07:09.123Z"), SUMMER = new Date("2025-07-21T15:30:00Z"), N = "numeric", D = "2-digit";

const number = (value, locale, options) => value.toLocaleString(locale, options);
const money = (value, locale, currency, more) => number(value, locale, { style: "currency", currency, ...more });
const date = (value, locale, options) => new Intl.DateTimeFormat(locale, options).format(value);
const sort = (words, locale, options) => words.split(" ").sort(new Intl.Collator(locale, options).compare).join(" ");
const plurals = (locale, type) => [0, 1, 1.5, 2, 3, 11, 22, 1e6].map((n) => new Intl.PluralRules(locale, { type }).select(n)).join(" ");

// These answers are those of Node.js 22.
const answers = [
  [() => number(1234567.891), "1,234,567.891"],
  [() => number(-1234.5, "de-DE"), "-1.234,5"],
  [() => number(123456789, "en-IN"), "12,34,56,789"],
  [() => number(1234.5, "fr") + number(1234.5, "ar-EG"), "1\u202f234,5١٬٢٣٤٫٥"],
  [() => number(1234, "es") + " " + number(12345, "es"), "1234 12.345"],
  [() => number(12345678901234567890n), "12,345,678,901,234,567,890"],
  [() => Intl.NumberFormat().format("1234567890123456789.5"), "1,234,567,890,123,456,789.5"],
  [() => [-0, NaN, -Infinity, 1.005, 999.999].map(new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format),
    ["-0", "NaN", "-∞", "1.01", "1,000"]],
  [() => number(5, "en", { minimumIntegerDigits: 4, minimumFractionDigits: 1, useGrouping: false, signDisplay: "always" }), "+0005.0"],
  [() => [1234.5, 0.00012].map((n) => number(n, "en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 })),
    ["1,230", "0.000120"]],
  [() => ["ceil", "floor", "trunc", "halfEven", "halfExpand"].map((roundingMode) => number(-2.5, "en", { roundingMode, maximumFractionDigits: 0 })),
    ["-2", "-3", "-2", "-2", "-3"]],
  [() => number(0.256, "tr", { style: "percent" }), "%26"],
  [() => [money(-1234.5, "en", "USD"), money(1234.5, "de", "eur"), money(1234.5, "ja", "JPY"), money(1, "en", "CHF")],
    ["-$1,234.50", "1.234,50\u00a0€", "￥1,235", "CHF\u00a01.00"]],
  [() => [money(-1, "en-GB", "USD", { currencySign: "accounting" }), money(1, "en", "CAD", { currencyDisplay: "narrowSymbol" })],
    ["(US$1.00)", "$1.00"]],
  [() => money(2, "en", "EUR", { currencyDisplay: "name", maximumFractionDigits: 0 }), "2 euros"],
  [() => [999, 1234, 12345, 999999, 2.5e9, 1e21].map((n) => number(n, "en", { notation: "compact" })),
    ["999", "1.2K", "12K", "1M", "2.5B", "1,000,000,000T"]],
  [() => [2e3, 5e3].map((n) => number(n, "ru", { notation: "compact", compactDisplay: "long" })), ["2 тысячи", "5 тысяч"]],
  [() => ["scientific", "engineering"].map((notation) => number(0.00012, "en", { notation })), ["1.2E-4", "120E-6"]],
  [() => [1, 2].map((n) => number(n, "en", { style: "unit", unit: "megabyte", unitDisplay: "long" })), ["1 megabyte", "2 megabytes"]],
  [() => new Intl.NumberFormat("de").formatToParts(-1000.5).map((part) => part.type).join(),
    "minusSign,integer,group,integer,decimal,fraction"],
  [() => [DAY.toLocaleString(), DAY.toLocaleDateString("default", { month: "long" }), DAY.toLocaleTimeString("en-GB")],
    ["3/5/2024, 12:07:09 AM", "March", "00:07:09"]],
  [() => ["en-GB", "de", "sv-SE", "ja", "zh-Hant", "th", "es-PA", "en-JM"].map((locale) => DAY.toLocaleDateString(locale)),
    ["05/03/2024", "5.3.2024", "2024-03-05", "2024/3/5", "2024/3/5", "5/3/2567", "03/05/2024", "05/03/2024"]],
  [() => date(DAY, "fr", { weekday: "long", year: N, month: "long", day: N }), "mardi 5 mars 2024"],
  [() => date(DAY, "ru", { month: "long" }) + " " + date(DAY, "ru", { month: "long", day: N }), "март 5 марта"],
  [() => date(DAY, "en", { month: "short", day: N, hour: D, minute: D, second: D, fractionalSecondDigits: 2, hourCycle: "h23" }),
    "Mar 5, 00:07:09.12"],
  [() => date(DAY, "en", { dateStyle: "full", timeStyle: "full" }), "Tuesday, March 5, 2024 at 12:07:09 AM Coordinated Universal Time"],
  [() => [DAY, SUMMER].map((day) => date(day, "en", { timeStyle: "long", timeZone: "america/new_york" })),
    ["7:07:09 PM EST", "11:30:00 AM EDT"]],
  [() => ["short", "long", "longOffset"].map((timeZoneName) => date(DAY, "en", { hour: N, timeZone: "Asia/Kolkata", timeZoneName })),
    ["5 AM GMT+5:30", "5 AM India Standard Time", "5 AM GMT+05:30"]],
  [() => date(DAY, "de", { timeStyle: "short", timeZone: "-03:30" }), "20:37"],
  [() => Intl.DateTimeFormat().formatToParts(0).map((part) => part.type + part.value).join(), "month1,literal/,day1,literal/,year1970"],
  [() => [Intl.DateTimeFormat().resolvedOptions().timeZone, Intl.NumberFormat(["xx", "de-CH"]).resolvedOptions().locale],
    ["UTC", "de-CH"]],
  [() => [new Date(NaN).toLocaleString(), [1234.5, null, DAY].toLocaleString("de")], ["Invalid Date", "1.234,5,,5.3.2024, 00:07:09"]],
  [() => ["en", "sv", "de-u-co-phonebk", "da"].map((locale) => sort("z ä B af b", locale)),
    ["ä af b B z", "af b B z ä", "ä af b B z", "af B b z ä"]],
  [() => [sort("a10 a1 a0b a9", "en", { numeric: true }), sort("10 9", "en-u-kn"), sort("a A", "en", { caseFirst: "upper" })],
    ["a0b a1 a9 a10", "9 10", "A a"]],
  [() => ["base", "accent", "case"].map((sensitivity) => ["é", "E"].map((e) => e.localeCompare("e", "en", { sensitivity }))),
    [[0, 0], [1, 0], [0, 1]]],
  [() => ["a".localeCompare("B"), "a-b".localeCompare("ab", "en", { ignorePunctuation: true }), "a".localeCompare("b", "en", { ignorePunctuation: true })],
    [-1, 0, -1]],
  [() => "i".toLocaleUpperCase("tr") + "I".toLocaleLowerCase(), "İi"],
  [() => plurals("en", "ordinal"), "other one other two few other two other"],
  [() => plurals("ru"), "many one other few few many few many"],
  [() => plurals("fr"), "one one one other other other other many"],
  [() => plurals("he"), "other one other two other other other other"],
  [() => new Intl.PluralRules("pl").resolvedOptions().pluralCategories.sort(), ["few", "many", "one", "other"]],
  [() => [Intl.getCanonicalLocales(["EN-us", "en-US"]), Intl.NumberFormat.supportedLocalesOf(["de", "xx"])], [["en-US"], ["de"]]],
  [() => new (class extends Intl.Collator { get mine() { return true; } })().mine, true],
];

export default checking({
  ...Object.fromEntries(answers.map((answer) => [answer[0], answer])),
  "bad options": [() => all(
    () => number(1, "en_US"), () => number(1, ""), () => number(1, [1]), () => money(1, "en"), () => money(1, "en", "$"), () => date(NaN),
    () => number(1, "en", { minimumFractionDigits: 2, maximumFractionDigits: 1 }), () => date(DAY, "en", { timeZone: "../Local" }),
    () => date(DAY, "en", { dateStyle: "long", day: N }), () => DAY.toLocaleDateString("en", { timeStyle: "long" }),
  ), [R, R, T, T, R, R, R, R, T, T]],
  "what is not supported says so": [() => [
    () => new Intl.RelativeTimeFormat(), () => Intl.DateTimeFormat().formatRange(0, 1), () => number(1, "fa"), () => date(0, "en", { era: "long" }),
    () => date(0, "en-u-ca-hebrew"), () => number(1, "en", { numberingSystem: "thai" }), () => number(1, "de", { style: "unit", unit: "day" }),
  ].filter((fn) => { try { fn(); } catch (e) { if (e.message.includes("not supported")) return false; } return true; }).map(String), []],
  "limits": [() => all(() => number(10n ** 1000n), () => number(1, { length: 257 }), () => number(1, "en-x" + "-a".repeat(127))), [R, R, R]],
});
