import { button } from "./ui";

const item = "ledge.theme"; // absent while the console follows the system

/** Applies the theme that the user chose, if any. */
export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(item) ?? "";
}

/** Makes the button that switches between the system's theme and the other. */
export function themeButton(): HTMLElement {
  const toggle = () => {
    const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
    if (localStorage.getItem(item) === other) localStorage.removeItem(item);
    else localStorage.setItem(item, other);
    applyTheme();
  };
  return button("Switch between light and dark", toggle, { icon: "theme", iconOnly: true });
}
