// The held plan is posted once, whether the worker or the button comes first.
const held = document.getElementById("held");
held.addEventListener("submit", () => {
  document.getElementById("poll").remove();
  held.querySelector("button").disabled = true;
});
document.addEventListener("answered", () => held.requestSubmit(), { once: true });
