"use strict";
// Figures as text, and back.
const Units = (function () {
  const TIMES = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]];
  const LARGE = [[1e15, "P"], [1e12, "T"], [1e9, "G"], [1e6, "M"], [1e3, "k"]];
  const FACTORS = { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 };
  const figure = (value, digits) => String(Number(value.toPrecision(digits)));

  function seconds(value, digits = 3) {
    if (value === 0) return "0";
    const [size, name] = TIMES.find(([least]) => Math.abs(value) >= 0.9995 * least) || TIMES[3];
    return `${figure(value / size, digits)} ${name}`;
  }

  function number(value) {
    const [size, name] = LARGE.find(([least]) => Math.abs(value) >= least) || [1, ""];
    return figure(value / size, 3) + name;
  }

  /** The number that a cell starts with, in its base unit; NaN if there is none. */
  function parse(text) {
    const found = /^([-+]?[\d,]*\.?\d+(?:e[-+]?\d+)?) ?(\S*)/.exec(text);
    return found ? Number(found[1].replaceAll(",", "")) * (FACTORS[found[2]] || 1) : NaN;
  }

  return {
    seconds,
    number,
    ratio: (value) => figure(value, 4) + "×",
    share: (value) => figure(100 * value, 3) + "%",
    parse,
  };
})();
