import { svg } from "./dom";

// Strokes on a grid of 24.
const shapes = {
  alert: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
  bucket: "M4 6.5c0-3.3 16-3.3 16 0s-16 3.3-16 0l2 12c.4 2.7 11.6 2.7 12 0l2-12",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M4 16v4h16v-4",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  external: "M14 4h6v6m0-6-9 9M18 14v6H4V6h6",
  file: "M6 3h8l5 5v13H6zM13.5 3v5.5H19",
  folder: "M3 5h6.5l2 3H21v11H3z",
  history: "M4 13a8 8 0 1 0 1.5-5.7M4.5 3.5v4.5H9M12 8v4.5l3 2",
  key: "M3.5 15.5a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M11.3 12.2 20 3.5M16.5 7l3 3",
  kv: "M3 5h18v14H3zM9.5 5v14M3 12h18",
  leave: "M10 4H4v16h6M9 12h11m-4-4 4 4-4 4",
  link: "m9.5 14.5 5-5M11 6.5l1.5-1.5a4.6 4.6 0 0 1 6.5 6.5L17.5 13M13 17.5 11.5 19A4.6 4.6 0 0 1 5 12.5L6.5 11",
  overview: "M3 12h4l3-7 4 14 3-7h4",
  plus: "M12 5v14M5 12h14",
  script: "m8 7-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.3 15.3 20 20",
  theme: "M4 12a8 8 0 1 0 16 0 8 8 0 1 0-16 0M12 4v16M12 9h7M12 12h8M12 15h7",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 16v4h16v-4",
  usage: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
};

/** The name of an icon. */
export type Icon = keyof typeof shapes;

/** Draws an icon in the colour of the text. Screen readers skip it. */
export function icon(name: Icon): SVGElement {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: shapes[name] }));
}
