"use strict";
// Brings a report to life. A chart is drawn when it is first unfolded, and again at a new width.
(function () {
  const dataOf = (id) => JSON.parse(document.getElementById(id).textContent);
  document.querySelectorAll("table").forEach(makeSortable);
  for (const link of document.querySelectorAll("nav a")) {
    // In a frame, the link would lead to the page around it.
    link.onclick = (event) => {
      event.preventDefault();
      document.querySelector(link.getAttribute("href")).scrollIntoView();
    };
  }
  if (typeof d3 === "undefined") {
    for (const figure of document.querySelectorAll("figure")) {
      figure.textContent = "No chart: this opgauge was built without D3.";
    }
    return;
  }
  const charts = dataOf("charts");
  function drawVisible() {
    for (const element of document.querySelectorAll("[data-chart]")) {
      if (element.closest("details:not([open])") || element.clientWidth === (element.drawnWidth || 0)) continue;
      element.drawnWidth = element.clientWidth;
      Charts.draw(element, charts[element.dataset.chart]);
    }
  }
  addEventListener("toggle", drawVisible, true);
  new ResizeObserver(() => requestAnimationFrame(drawVisible)).observe(document.querySelector("main"));
  drawVisible();
  const timeline = document.getElementById("timeline");
  if (timeline) showTimeline(timeline, dataOf("tracks"));
})();
