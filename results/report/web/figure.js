// The frame of a chart: its axes, legend, readout, and its PNG and CSV.
//
// A chart is a function of `{ width, k }`, where k scales every length, so that a print is the same picture larger.
// It returns `{ x, y, legend, data, series, paint, read, table, onSelect, onReset }`, of which x, y and table are needed.
import { font, gridColour, ink } from "./look.js";

const printScale = 3;
const typeSize = 13;
const legendRow = 19;
const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text) {
  ruler.font = font(typeSize);
  return ruler.measureText(text).width;
}

function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function axisOf({ label, range, size, space, ticks, names, turned, whole, ruled = !ticks }, k) {
  const line = { stroke: ink, width: k };
  return {
    label,
    labelFont: font(typeSize * k),
    labelSize: 22 * k,
    font: font(typeSize * k),
    stroke: ink,
    size: size * k,
    gap: 3 * k,
    space: space * k,
    rotate: turned ? 40 : 0,
    border: { show: true, ...line },
    ticks: { size: 4 * k, ...line },
    grid: { show: ruled, stroke: gridColour, width: k, filter: (plot, all) => all.map((at) => (at === range[0] ? null : at)) },
    values: (plot, values) => names ?? values.map((value) => value.toLocaleString("en-US", { maximumFractionDigits: 6 })),
    ...(ticks && { splits: () => ticks }),
    ...(whole && { incrs: [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((ten) => [ten, 2 * ten, 5 * ten]) }),
  };
}

function placeLegend(entries, width) {
  let [left, row] = [0, 0];
  return entries.map((entry) => {
    const length = textWidth(entry.label) + (entry.colour ? 42 : 10);
    if (left > 0 && left + length > width) [left, row] = [0, row + 1];
    left += length;
    return { ...entry, left: left - length, row };
  });
}

// On the canvas, so that it is part of the PNG.
function paintLegend({ ctx, bbox }, entries, pixel) {
  Object.assign(ctx, { font: font(typeSize * pixel), textAlign: "left", textBaseline: "middle" });
  for (const { label, colour, dash, box, left, row } of entries) {
    const [x, y] = [bbox.left + left * pixel, (row + 0.6) * legendRow * pixel];
    if (colour) {
      Object.assign(ctx, { strokeStyle: colour, lineWidth: (box ? 11 : 2) * pixel, lineCap: "butt" });
      ctx.setLineDash((dash ?? []).map((length) => length * pixel));
      ctx.stroke(new Path2D(`M${x} ${y}h${20 * pixel}`));
    }
    ctx.fillStyle = ink;
    ctx.fillText(label, x + (colour ? 25 * pixel : 0), y);
  }
}

function makePlot(chart, parent, { width, height, k }, hooks = {}) {
  const leftTexts = chart.y.names ?? chart.y.range.map((end) => Math.round(end).toLocaleString("en-US"));
  const leftSize = Math.min(Math.max(56, ...leftTexts.map((text) => textWidth(text) + 14)), width / 3);
  const bottomSize = chart.x.size ?? 24;
  const legend = placeLegend(chart.legend ?? [], width - leftSize - 22);
  const top = (legend.length > 0 ? legend.at(-1).row + 1 : 0) * legendRow + 12;
  const pixel = k * devicePixelRatio;
  const draw = (plot) => {
    for (const paint of [() => chart.paint?.(plot, pixel), () => paintLegend(plot, legend, pixel)]) {
      plot.ctx.save();
      paint();
      plot.ctx.restore();
    }
  };
  const options = {
    width: width * k,
    height: (height + top + bottomSize) * k,
    padding: [top * k, 20 * k, 2 * k, 0],
    legend: { show: false },
    cursor: {
      points: { show: false },
      x: Boolean(chart.onSelect),
      y: false,
      drag: { setScale: false, x: Boolean(chart.onSelect), y: Boolean(chart.y.zooms), uni: 25 },
      bind: { dblclick: () => () => chart.onReset?.() },
    },
    scales: { x: { time: false, range: () => chart.x.range }, y: { range: () => chart.y.range } },
    axes: [axisOf({ ...chart.x, size: bottomSize, space: 60 }, k), axisOf({ ...chart.y, size: leftSize, space: 28 }, k)],
    series: [{}, ...(chart.series ?? [{ paths: () => null }]).map((series) => ({ points: { show: false }, ...series }))],
    hooks: { draw: [draw], ...hooks },
  };
  return new uPlot(options, chart.data ?? [chart.x.range, chart.y.range], parent);
}

// A spreadsheet would run a name that starts like a formula.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${/^\s*[=+\-@]/.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function saveCsv({ table }, name) {
  save(new Blob(table().map((row) => `${row.map(csvCell).join(",")}\n`), { type: "text/csv" }), `${name}.csv`);
}

function savePng(chartOf, size, name) {
  const large = { ...size, k: printScale / devicePixelRatio };
  const ready = (plot) => {
    const { ctx } = plot;
    Object.assign(ctx, { globalCompositeOperation: "destination-over", fillStyle: "white" });
    ctx.fillRect(0, 0, ctx.canvas.width, ctx.canvas.height);
    ctx.canvas.toBlob((blob) => {
      save(blob, `${name}.png`);
      plot.destroy();
    });
  };
  makePlot(chartOf(large), document.createElement("div"), large, { ready: [ready] });
}

function pointerHooks(chart, readout, note) {
  const setCursor = (plot) => {
    const { left, top } = plot.cursor;
    readout.textContent = (left >= 0 && chart.read?.(plot.posToVal(left, "x"), plot.posToVal(top, "y"))) || note;
  };
  const setSelect = (plot) => {
    const { left, top, width, height } = plot.select;
    if (width < 3 || height < 3) return;
    const x = [left, left + width].map((at) => plot.posToVal(at, "x"));
    const y = [top + height, top].map((at) => plot.posToVal(at, "y"));
    // Not at once, since it replaces the plot that is still handling the event.
    queueMicrotask(() => chart.onSelect(x, y));
  };
  return { setCursor: [setCursor], setSelect: [setSelect] };
}

// Returns a function that draws it anew.
export function addFigure(parent, { name, title, note = "", half = false, height = 220 }, chartOf) {
  const figure = Object.assign(add(parent, "figure"), { id: name, className: half ? "half" : "" });
  const caption = add(figure, "figcaption");
  const holder = add(figure, "div");
  const readout = add(figure, "p", note);
  const size = () => ({ width: holder.clientWidth, height, k: 1 });
  add(caption, "h2", title);
  add(caption, "button", "PNG").onclick = () => savePng(chartOf, size(), name);
  add(caption, "button", "CSV").onclick = () => saveCsv(chartOf(size()), name);
  holder.setAttribute("role", "img");
  holder.setAttribute("aria-label", title);
  return () => {
    const chart = chartOf(size());
    figure.plot?.destroy();
    figure.plot = makePlot(chart, holder, size(), pointerHooks(chart, readout, note));
    holder.style.height = `${figure.plot.height}px`; // So that the page does not jump while the next is drawn.
  };
}
