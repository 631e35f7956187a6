// Loaded before the page is drawn, so that the theme does not flash.
const dark = matchMedia("(prefers-color-scheme: dark)");
const applyTheme = () => (document.documentElement.dataset.bsTheme = dark.matches ? "dark" : "light");
applyTheme();
dark.addEventListener("change", applyTheme);

const zone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
document.cookie = `time_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-go-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A live page that has lost its server must not go on looking current.
const markStale = (stale) => () => document.body.classList.toggle("is-stale", stale);
for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  document.addEventListener(failure, markStale(true));
}
document.addEventListener("htmx:afterSwap", markStale(false));

document.addEventListener("DOMContentLoaded", () => {
  const links = [...document.querySelectorAll(".site-bar li a")];
  links.find((link) => location.pathname.startsWith(link.pathname))?.setAttribute("aria-current", "true");
});

// What scrolls must be reachable by keyboard; what fits needs no stop of its own.
const markScrolling = () => {
  for (const box of document.querySelectorAll(".table-responsive, pre, dd.names")) {
    if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
  }
};
for (const change of ["load", "resize", "toggle", "htmx:afterSwap"]) addEventListener(change, markScrolling, true);
