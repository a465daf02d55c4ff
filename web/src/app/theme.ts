const key = "andon.theme";

/** Applies the theme that the user chose. Until they choose, the system's applies. */
export function restoreTheme(): void {
  const theme = localStorage.getItem(key);
  if (theme) document.documentElement.dataset.theme = theme;
}

export function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const current = document.documentElement.dataset.theme ?? system;
  localStorage.setItem(key, current === "dark" ? "light" : "dark");
  restoreTheme();
}
