"use strict";
// Light or dark: as the system has it, until the button is pressed.
(function () {
  const button = document.getElementById("theme");
  function show(theme) {
    document.documentElement.dataset.theme = theme;
    button.textContent = theme === "dark" ? "Light" : "Dark";
    dispatchEvent(new Event("theme"));
  }
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => show(system.matches ? "dark" : "light");
  system.onchange();
  button.onclick = () => show(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  // A report in a frame follows the page around it.
  addEventListener("message", ({ data }) => {
    if (data !== "dark" && data !== "light") return;
    button.hidden = true;
    show(data);
  });
})();
