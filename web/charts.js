"use strict";
// Draws the charts of src/report/page/chart.h with D3. Shape, pattern or words repeat every colour.
const Charts = (function () {
  const SYMBOLS = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"];
  const DASHES = ["", "7 3", "2 3", "9 3 2 3"];
  const HATCHES = ["", "M-1,7L7,-1", "M0,3H6", "M3,2.3V3.7"];
  const ROW = 22;
  const ruler = document.createElement("canvas").getContext("2d");
  const colour = (index) => `var(--s${index % 8})`;
  const symbol = (index, size) => d3.svg.symbol().type(SYMBOLS[index % 6]).size(size)();
  let patterns = 0;

  function widthOf(text) {
    ruler.font = "12px " + getComputedStyle(document.body).fontFamily;
    return ruler.measureText(text).width;
  }

  /** A kernel's name tells most at its two ends. */
  function clipped(text, width) {
    const letters = [...text];
    let kept = Math.min(letters.length, 200);
    let shown = text;
    while (kept > 4 && widthOf(shown) > width) {
      kept -= 2;
      const tail = Math.floor(kept / 3);
      shown = letters.slice(0, kept - tail).join("") + "…" + letters.slice(-tail).join("");
    }
    return shown;
  }

  function showTip(text, event) {
    const tip = document.getElementById("tip") || d3.select("body").append("div").attr("id", "tip").node();
    tip.hidden = !text;
    if (!text) return;
    tip.textContent = text;
    tip.style.left = Math.max(4, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)) + "px";
    tip.style.top = Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8) + "px";
  }

  const withTip = (textOf) => (marks) =>
    marks.on("mousemove", (one) => showTip(textOf(one), d3.event)).on("mouseleave", () => showTip(""));

  const formatOf = (axis) => (axis.names.length ? (at) => axis.names[at] : (at) => Units[axis.unit](at));

  function scaleOf(axis, values, range, hugsZero) {
    if (axis.names.length) return d3.scale.linear().domain([-0.5, axis.names.length - 0.5]).range(range);
    let [least, most] = d3.extent(values);
    if (axis.log) {
      const margin = Math.max((most / least) ** 0.06, 1.01);
      return d3.scale.log().domain([least / margin, most * margin]).range(range);
    }
    if (hugsZero) [least, most] = [Math.min(least, 0), Math.max(most, 0)];
    const margin = (most - least || Math.abs(most) || 1) * 0.04;
    return d3.scale.linear().domain([least === 0 ? 0 : least - margin, most + margin]).range(range);
  }

  function ticksOf(axis, scale, room) {
    const length = Math.abs(scale.range()[1] - scale.range()[0]);
    const most = Math.max(2, Math.floor(length / room));
    const thinned = (ticks, count) => ticks.filter((_, i) => i % Math.ceil(ticks.length / count) === 0);
    if (axis.names.length) {
      const widest = d3.max(axis.names, widthOf) + 14;
      return thinned(d3.range(axis.names.length), Math.max(1, Math.floor(length / widest)));
    }
    const [low, high] = scale.domain();
    if (!axis.log || high / low < 6) {
      const ticks = d3.scale.linear().domain([low, high]).ticks(most - 1);
      return axis.unit === "number" && high - low > 2 ? ticks.filter(Number.isInteger) : ticks;
    }
    const decades = d3.range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)) + 1);
    const within = (steps) =>
      decades.flatMap((power) => steps.map((step) => step * 10 ** power)).filter((at) => at >= low && at <= high);
    return [[1, 2, 5], [1, 3]].map(within).find((ticks) => ticks.length <= most) || thinned(within([1]), most);
  }

  function drawAxis(svg, axis, scale, side, from, to) {
    const isX = side === "bottom";
    const group = svg.append("g").attr("class", "axis");
    group.attr("transform", isX ? `translate(0,${from})` : `translate(${from},0)`).call(
      d3.svg.axis().scale(scale).orient(side).tickValues(ticksOf(axis, scale, isX ? 80 : 36))
        .tickFormat(formatOf(axis)).tickSize(-Math.abs(to - from), 0).tickPadding(6));
    const middle = d3.mean(scale.range());
    group.append("text").attr("text-anchor", "middle").text(axis.title)
      .attr("transform", isX ? `translate(${middle},34)` : `translate(${12 - from},${middle})rotate(-90)`);
  }

  function addLegend(place, names, drawKey) {
    const items = place.append("div").attr("class", "legend").selectAll("span").data(names).enter().append("span");
    items.append("svg").attr({ width: 24, height: 12 }).each(function (_, index) {
      drawKey(d3.select(this), index);
    });
    items.append("bdi").text((name) => name);
  }

  function hatchedFill(svg, index) {
    const id = `hatch${patterns++}`;
    const pattern = svg.append("pattern").attr({ id, width: 6, height: 6, patternUnits: "userSpaceOnUse" });
    pattern.append("rect").attr({ width: 6, height: 6 }).style("fill", colour(index === 3 ? 7 : index));
    pattern.append("path").attr({ class: "hatch", d: HATCHES[index % 4] || null });
    return `url(#${id})`;
  }

  const ROW_MARKS = {
    bar(group, row, x, chart) {
      const [from, to] = d3.extent([x(chart.x.unit === "ratio" ? 1 : 0), x(row.values[0])]);
      group.append("rect").attr({ class: `bar ${row.style}`, x: from, y: -7, height: 14, rx: 2 })
        .attr("width", Math.max(to - from, 1));
      if (!row.range) return;
      const [low, high] = row.range.map(x);
      group.append("path").attr({ class: "whisker", d: `M${low},-4v8m0,-4H${high}m0,-4v8` });
    },
    stack(group, row, x, chart, fills) {
      let sum = 0;
      row.values.forEach((value, part) => {
        group.append("rect").attr({ x: x(sum), y: -9, height: 18, width: Math.max(0, x(sum + value) - x(sum)) })
          .style("fill", fills[part]);
        sum += value;
      });
    },
    dots(group, row, x) {
      const [low, high] = (row.range || d3.extent(row.values)).map(x);
      group.append("rect").attr({ class: "box", x: low, y: -8, height: 16, width: Math.max(high - low, 1), rx: 3 });
      for (const value of row.values) group.append("circle").attr({ class: "bar", cx: x(value), r: 3, opacity: 0.65 });
    },
  };

  function rowTip(chart, row) {
    const format = formatOf(chart.x);
    const total = d3.sum(row.values);
    const parts = chart.parts.map((name, i) => `${name}: ${format(row.values[i])}, ${Units.share(row.values[i] / total)}`);
    return [row.label, row.text, ...parts, row.range?.map(format).join(" to ")].filter(Boolean).join("\n");
  }

  function drawRows(place, chart, width) {
    const left = Math.min(width * 0.36, d3.max(chart.rows, (row) => widthOf(row.label)) + 24);
    const right = width - Math.min(width * 0.3, d3.max(chart.rows, (row) => widthOf(row.text)) + 24);
    const origin = chart.x.unit === "ratio" ? 1 : 0;
    const values = chart.rows.flatMap((row) =>
      chart.kind === "stack" ? d3.sum(row.values) : [...row.values, ...(row.range || [])]);
    if (origin) values.push(0.98, 1.02);
    const x = scaleOf(chart.x, values, [left, right], true);
    if (chart.parts.length) {
      addLegend(place, chart.parts, (key, index) =>
        key.append("rect").attr({ width: 24, height: 12 }).style("fill", hatchedFill(key, index)));
    }
    const startsGroup = (row, i) => row.group && row.group !== chart.rows[i - 1]?.group;
    const bottom = ROW * (chart.rows.length + chart.rows.filter(startsGroup).length) + 4;
    const svg = place.append("svg").attr({ width, height: bottom + 40, role: "img", "aria-label": chart.title });
    drawAxis(svg, chart.x, x, "bottom", bottom, 0);
    if (chart.kind === "bar") svg.append("line").attr({ class: "origin", x1: x(origin), x2: x(origin), y2: bottom });
    const fills = chart.parts.map((_, index) => hatchedFill(svg, index));
    let y = -ROW / 2;
    chart.rows.forEach((row, i) => {
      if (startsGroup(row, i)) {
        svg.append("text").attr({ class: "dim", y: (y += ROW) + 6, "paint-order": "stroke", "stroke-width": 5 })
          .style("stroke", "var(--card)").text(clipped(row.group, width));
      }
      const group = svg.append("g").datum(row).attr("transform", `translate(0,${(y += ROW)})`);
      group.call(withTip(() => rowTip(chart, row)));
      group.append("text").attr({ x: left - 10, dy: 4, "text-anchor": "end" }).text(clipped(row.label, left - 12));
      group.append("text").attr({ class: row.style, x: right + 14, dy: 4 }).text(clipped(row.text, width - right - 14));
      ROW_MARKS[chart.kind](group, row, x, chart, fills);
    });
  }

  function strokeOf(series, index) {
    const isGuide = series.mark === "guide";
    return {
      fill: "none",
      stroke: isGuide ? "var(--dim)" : colour(index),
      "stroke-width": isGuide ? 1.2 : 1.8,
      "stroke-dasharray": series.mark === "steps" ? "" : DASHES[index % 4],
    };
  }

  function drawSeries(svg, chart, series, index, x, y) {
    if (series.mark !== "points") {
      const line = d3.svg.line().x((at) => x(at.x)).y((at) => y(at.y));
      if (series.mark === "steps") line.interpolate("step-after");
      svg.append("path").attr("d", line(series.points)).style(strokeOf(series, index));
    }
    if (series.mark === "guide" || series.mark === "steps") return;
    const isDense = series.points.length > 60;
    const marks = svg.append("g").selectAll("g").data(series.points).enter().append("g");
    marks.filter((at) => at.range).append("path").style("stroke", colour(index))
      .attr("d", (at) => `M${x(at.x)},${y(at.range[0])}V${y(at.range[1])}`);
    marks.append("path").attr("d", symbol(index, isDense ? 22 : 52)).attr("class", "point")
      .attr("transform", (at) => `translate(${x(at.x)},${y(at.y)})`)
      .style({ fill: colour(index), opacity: isDense ? 0.55 : 0.9 });
    marks.call(withTip((at) => [series.name, at.label, `${chart.x.title}: ${formatOf(chart.x)(at.x)}`,
      `${chart.y.title}: ${formatOf(chart.y)(at.y)}`].filter(Boolean).join("\n")));
  }

  function drawPlot(place, chart, width) {
    const [left, top, bottom] = [76, 8, 250];
    const points = chart.series.flatMap((series) => series.points);
    const x = scaleOf(chart.x, points.map((at) => at.x), [left, width - 20]);
    const y = scaleOf(chart.y, points.flatMap((at) => [at.y, ...(at.range || [])]), [bottom, top], true);
    addLegend(place, chart.series.map((series) => series.name), (key, index) => {
      const series = chart.series[index];
      if (series.mark !== "points") key.append("path").attr("d", "M0,6H24").style(strokeOf(series, index));
      if (series.mark !== "points" && series.mark !== "line") return;
      key.append("path").attr({ d: symbol(index, 44), transform: "translate(12,6)" }).style("fill", colour(index));
    });
    const svg = place.append("svg").attr({ width, height: bottom + 42, role: "img", "aria-label": chart.title });
    drawAxis(svg, chart.x, x, "bottom", bottom, top);
    drawAxis(svg, chart.y, y, "left", left, width - 20);
    chart.series.forEach((series, index) => drawSeries(svg, chart, series, index, x, y));
  }

  function draw(element, chart) {
    element.replaceChildren();
    (chart.rows.length ? drawRows : drawPlot)(d3.select(element), chart, element.clientWidth);
  }

  return { draw, showTip, clipped };
})();
