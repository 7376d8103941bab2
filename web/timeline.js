"use strict";
/** The tracks of src/model/tracks.h on a canvas, which draws no more slices than it has pixels. */
function showTimeline(figure, { labels, tracks, tracks_left_out: leftOut }) {
  const [TOP, ROW, GUTTER] = [24, 22, 190];
  const PALETTES = { compute: [0, 4, 6], communication: [1], copy: [2], host: [7, 3] };
  const end = d3.max(tracks, (track) => d3.max(track.slices_ns, (slice) => slice[0] + slice[1])) || 1;
  const height = TOP + ROW * tracks.length;
  const time = (nanoseconds, digits) => Units.seconds(nanoseconds / 1e9, digits);

  const tools = d3.select(figure).append("div").attr("class", "tools");
  const canvas = d3.select(figure).append("canvas").attr({ tabindex: 0, "aria-label": "The timeline" });
  const isMerged = tracks.some((track) => track.slices_ns.some((slice) => slice[3] > 1));
  d3.select(figure).append("figcaption").text(
    "Drag to move; Ctrl and the wheel, or W, A, S and D, to zoom. Communication is underlined, and copies are half as high." +
    (isMerged ? " Runs of short events are merged, under the name of the longest." : "") +
    (leftOut ? ` ${leftOut} quieter tracks are left out.` : ""));
  const pen = canvas.node().getContext("2d");
  let [from, span, width, sought] = [0, end, 0, ""];
  const timeAt = (pixel) => from + ((pixel - GUTTER) / (width - GUTTER)) * span;
  const pixelAt = (at) => GUTTER + ((at - from) / span) * (width - GUTTER);

  function drawTrack(track, top, paint) {
    let covered = GUTTER - 1;
    for (const [start, duration, index] of track.slices_ns) {
      if (start > from + span) break;
      const left = Math.max(pixelAt(start), GUTTER);
      const right = Math.min(pixelAt(start + duration), width);
      const label = labels[index];
      if (right < GUTTER || (right - left < 1 && right < covered && !(sought && label.isSought))) continue;
      const length = Math.max(right - left - (right - left > 4 ? 0.7 : 0), 0.7);
      const palette = PALETTES[label.work];
      const isLow = label.work === "copy";
      covered = Math.max(covered, left + length);
      pen.globalAlpha = sought && !label.isSought ? 0.12 : 1;
      pen.fillStyle = paint("s" + palette[index % palette.length]);
      pen.fillRect(left, top + (isLow ? 7 : 2), length, isLow ? 9 : ROW - 4);
      if (label.work === "communication") {
        pen.fillStyle = paint("ink");
        pen.fillRect(left, top + ROW - 4, length, 2);
      }
      if (length < 44 || isLow) continue;
      pen.fillStyle = paint("card");
      pen.fillText(Charts.clipped(label.name, length - 8), left + 4, top + 15);
    }
    pen.globalAlpha = 1;
  }

  function draw() {
    const style = getComputedStyle(figure);
    const known = {};
    const paint = (name) => (known[name] ??= style.getPropertyValue("--" + name));
    width = Math.max(tools.node().clientWidth, GUTTER + 50);
    canvas.attr({ width: width * devicePixelRatio, height: height * devicePixelRatio })
      .style({ width: width + "px", height: height + "px" });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px " + style.fontFamily;
    const digits = Math.min(12, 3 + Math.ceil(Math.log10((from + span) / span)));
    for (const tick of d3.scale.linear().domain([from, from + span]).ticks((width - GUTTER) / 140)) {
      pen.fillStyle = paint("line");
      pen.fillRect(Math.round(pixelAt(tick)), 4, 1, height);
      pen.fillStyle = paint("dim");
      if (pixelAt(tick) < width - 60) pen.fillText(time(tick, digits), pixelAt(tick) + 4, 14);
    }
    tracks.forEach((track, row) => {
      pen.fillStyle = paint("ink");
      pen.fillText(Charts.clipped(track.name, GUTTER - 10), 0, TOP + ROW * row + 15);
      drawTrack(track, TOP + ROW * row, paint);
    });
    tools.select("output").text(`${time(span)} of ${time(end)}`);
  }

  function show(start, length) {
    span = Math.min(Math.max(length, 100), end);
    from = Math.min(Math.max(start, 0), end - span);
    draw();
  }

  const zoom = (factor, around = from + span / 2) => show(around - (around - from) * factor, span * factor);
  const KEYS = {
    w: () => zoom(0.5),
    s: () => zoom(2),
    a: () => show(from - span / 5, span),
    d: () => show(from + span / 5, span),
  };

  function describe({ offsetX, offsetY }) {
    const slices = tracks[Math.floor((offsetY - TOP) / ROW)]?.slices_ns || [];
    const [early, late] = [timeAt(offsetX - 1), timeAt(offsetX + 1)];
    const slice = offsetX >= GUTTER && slices.findLast(([start, length]) => start <= late && start + length >= early);
    if (!slice) return "";
    const [start, duration, index, count] = slice;
    const others = count > 1 ? ` and ${count - 1} more` : "";
    return `${labels[index].name}${others}\n${labels[index].work}, ${time(duration)} from ${time(start, 6)}`;
  }

  tools.append("button").text("Zoom in").on("click", KEYS.w);
  tools.append("button").text("Zoom out").on("click", KEYS.s);
  tools.append("button").text("All").on("click", () => show(0, end));
  tools.append("input").attr({ type: "search", placeholder: "Find an operator" }).on("input", function () {
    sought = this.value.toLowerCase();
    for (const label of labels) label.isSought = label.name.toLowerCase().includes(sought);
    draw();
  });
  tools.append("output");
  canvas.call(d3.behavior.drag().on("drag", () => show(from - (d3.event.dx / (width - GUTTER)) * span, span)))
    .on("keydown", () => KEYS[d3.event.key]?.())
    .on("dblclick", () => zoom(0.25, timeAt(d3.event.offsetX)))
    .on("mousemove", () => Charts.showTip(describe(d3.event), d3.event))
    .on("mouseleave", () => Charts.showTip(""))
    .on("wheel", () => {
      if (!d3.event.ctrlKey && !d3.event.metaKey) return;
      d3.event.preventDefault();
      zoom(Math.exp(Math.max(-100, Math.min(100, d3.event.deltaY)) / 200), timeAt(d3.event.offsetX));
    });
  addEventListener("theme", draw);
  addEventListener("resize", draw);
  draw();
}
