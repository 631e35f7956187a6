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

// The server does a repeated form once, but the browser would show the second answer, which lacks a new secret.
const DOUBLE_TAP_MS = 1500;
let lastPress = {};
document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = form.dataset.confirm;
  const isDoubleTap = lastPress.button === event.submitter && event.timeStamp - lastPress.at < DOUBLE_TAP_MS;
  if ((form.method === "post" && isDoubleTap) || (question && !confirm(question))) event.preventDefault();
  else lastPress = { button: event.submitter, at: event.timeStamp };
});
addEventListener("pageshow", () => (lastPress = {}));

// A live page reloads when someone else acts. What is typed into its forms is kept until it is sent.
const DRAFTED = "form[method=post][action] :is(textarea, input[type=datetime-local], input[name^=record-])";
const draftKey = ({ form, name }) => `draft ${form.dataset.draft ?? form.getAttribute("action")} ${name}`;
document.addEventListener("input", ({ target }) => {
  if (target.matches(DRAFTED)) sessionStorage.setItem(draftKey(target), target.value);
});
document.addEventListener("submit", ({ target }) => {
  for (const field of target.querySelectorAll(DRAFTED)) sessionStorage.removeItem(draftKey(field));
});
document.addEventListener("DOMContentLoaded", () => {
  for (const field of document.querySelectorAll(DRAFTED)) {
    const draft = sessionStorage.getItem(draftKey(field));
    if (!draft) continue;
    field.value = draft;
    field.closest("details")?.setAttribute("open", "");
  }
});

// A live page that has lost its server must not go on looking current.
const markStale = (stale) => () => document.body.classList.toggle("is-stale", stale);
for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  document.addEventListener(failure, markStale(true));
}
document.addEventListener("htmx:afterSwap", markStale(false));

// What scrolls must be reachable by keyboard; what fits needs no stop of its own.
const markScrolling = () => {
  for (const box of document.querySelectorAll(".table-responsive, pre, dd.names")) {
    if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
  }
};
for (const change of ["load", "resize", "toggle", "htmx:afterSwap"]) addEventListener(change, markScrolling, true);
