// The charts of a sweep: its Pareto front, and how each key moves each measure. sweep_page.cpp makes their data.
import { addFigure, textWidth } from "./figure.js";
import { amount, ink, largest, runColour, shortened } from "./look.js";

const { keys, measures, front, losing } = JSON.parse(document.getElementById("data").textContent);
const points = losing.map((any, at) => at).filter((at) => measures.every(({ values }) => values[at] !== null));
const figures = [];
const show = (frame, chart) => figures.push(addFigure(document.getElementById("charts"), frame, chart));

const losingColour = "#D55E00";
const losingEntry = { label: "× loses jobs" };
// Viridis, from its light end.
const shades = ["#fde725", "#a0da39", "#4ac16d", "#1fa187", "#277f8e", "#365c8d", "#46327e"];

const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);
const describe = (point) => keys.map(({ name, labels, places }) => `${name}=${labels[places[point]]}`).join(", ");
const ends = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];

// A scale has `axis` for the figure, and `place` from a value to the axis.
function amountScale(label, values) {
  const [least, most] = ends(values);
  const isLog = least > 0 && most > 100 * least;
  const place = isLog ? Math.log10 : (value) => value;
  const margin = 0.05 * (place(most) - place(least) || Math.abs(most) || 1);
  const range = [place(least) - margin, place(most) + margin];
  const axis = { label, range, whole: values.every(Number.isInteger) };
  if (!isLog) return { place, axis };
  const ticks = Array.from({ length: Math.floor(range[1]) - Math.ceil(range[0]) + 1 }, (any, at) => Math.ceil(range[0]) + at);
  return { place, isLog, axis: { label: `${label}, log scale`, range, ticks, names: ticks.map((power) => amount(10 ** power)), ruled: true } };
}

// The places that some point has, in order.
function placesOf({ labels, places, isNumber }) {
  return [...new Set(points.map((point) => places[point]))].sort((a, b) => (isNumber ? labels[a] - labels[b] : a - b));
}

function rankScale(key, pixels, upright = false) {
  const places = placesOf(key);
  const ranks = new Map(places.map((place, rank) => [place, rank]));
  const names = places.map((place) => shortened(key.labels[place], upright ? 6 : 14));
  const every = Math.ceil(((upright ? 18 : largest([names.map(textWidth)]) + 10) * places.length) / pixels);
  const turned = every > 1 && !upright && !key.isNumber && places.length * 20 < pixels;
  const ticks = places.map((any, rank) => rank).filter((rank) => turned || rank % every === 0);
  const axis = { label: key.name, range: [-0.5, places.length - 0.5], ticks, names: ticks.map((rank) => names[rank]), turned };
  return { place: (place) => ranks.get(place), places, axis: { ...axis, ...(turned && { size: 80 }) } };
}

function keyScale(key, pixels) {
  if (!key.isNumber) return rankScale(key, pixels);
  const { axis, place } = amountScale(key.name, placesOf(key).map((at) => Number(key.labels[at])));
  return { axis, place: (at) => place(Number(key.labels[at])) };
}

// A cell for each combination of places that the points have on these keys, with their mean.
function cellsOver(groupKeys, { values }) {
  const cells = new Map();
  for (const point of points) {
    const at = groupKeys.map(({ places }) => places[point]);
    const cell = cells.get(`${at}`) ?? cells.set(`${at}`, { at, sum: 0, count: 0, loses: false }).get(`${at}`);
    Object.assign(cell, { sum: cell.sum + values[point], count: cell.count + 1, loses: cell.loses || losing[point] === 1 });
  }
  return [...cells.values()].map((cell) => ({ ...cell, mean: Number((cell.sum / cell.count).toPrecision(6)) }));
}

const cellTable = (groupKeys, measure, cells) => () => [
  [...groupKeys.map(({ name }) => name), titleOf(measure), "loses jobs"],
  ...cells.map(({ at, mean, loses }) => [...groupKeys.map(({ labels, isNumber }, key) => (isNumber ? Number(labels[at[key]]) : labels[at[key]])), mean, Number(loses)]),
];

function meanNote(groupKeys) {
  const others = keys.filter((key) => !groupKeys.includes(key) && key.labels.length > 1);
  return others.length > 0 ? `Means over ${others.map(({ name }) => name).join(", ")}.` : "";
}

function cross(ctx, x, y, size) {
  ctx.stroke(new Path2D(`M${x - size} ${y - size}l${2 * size} ${2 * size}m0 ${-2 * size}l${-2 * size} ${2 * size}`));
}

// Each set has `marks` of { x, y, loses, text }, a `colour`, and may be `joined`.
function marksChart(sets, x, y) {
  const paint = (plot, pixel) => {
    const { ctx } = plot;
    for (const { marks, colour, joined } of sets) {
      const spots = marks.map((mark) => [plot.valToPos(mark.x, "x", true), plot.valToPos(mark.y, "y", true)]);
      const size = (marks.length > 60 ? 2 : 3) * pixel;
      Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.4 * pixel });
      ctx.setLineDash([]);
      if (joined) ctx.stroke(new Path2D(`M${spots.join("L")}`));
      spots.forEach(([left, top], at) => {
        if (marks[at].loses) return cross(ctx, left, top, size + pixel);
        ctx.beginPath();
        ctx.arc(left, top, size, 0, 2 * Math.PI);
        ctx.fill();
      });
    }
  };
  const all = sets.flatMap(({ marks }) => marks);
  const read = (atX, atY) => {
    const distance = (mark) => Math.hypot((mark.x - atX) / (x.range[1] - x.range[0]), (mark.y - atY) / (y.range[1] - y.range[0]));
    return all.reduce((nearest, mark) => (distance(mark) < distance(nearest) ? mark : nearest)).text();
  };
  return { x, y, paint, read };
}

function showFront() {
  const [x, y] = measures.map((measure) => amountScale(titleOf(measure), points.map((point) => measure.values[point])));
  const onFront = new Set(front);
  const markOf = (point) => ({
    x: x.place(measures[0].values[point]),
    y: y.place(measures[1].values[point]),
    loses: losing[point] === 1,
    text: () => `${describe(point)}: ${measures.map(({ name, unit, values }) => `${name} ${amount(values[point])} ${unit}`).join(", ")}`,
  });
  const sets = [
    { label: "Beaten in both", colour: "#999999", marks: points.filter((point) => !onFront.has(point) && !losing[point]).map(markOf) },
    { label: "× loses jobs", colour: losingColour, marks: points.filter((point) => losing[point]).map(markOf) },
    { label: "Pareto front", colour: runColour(0), marks: front.map(markOf), joined: true },
  ].filter(({ marks }) => marks.length > 0);
  const table = () => [
    [...keys.map(({ name }) => name), ...measures.map(titleOf), "on the front", "loses jobs"],
    ...points.map((point) => [
      ...keys.map(({ labels, places, isNumber }) => (isNumber ? Number(labels[places[point]]) : labels[places[point]])),
      ...measures.map(({ values }) => values[point]),
      Number(onFront.has(point)),
      losing[point],
    ]),
  ];
  const frame = { name: "pareto", title: "Pareto front", note: "Point at a mark for its settings.", height: 320 };
  show(frame, () => ({ ...marksChart(sets, x.axis, y.axis), legend: sets.toReversed(), table }));
}

// With a line for each value of the shortest other key, if it has few.
function showLines(key, measure) {
  const other = keys.filter((any) => any !== key && any.labels.length > 1).sort((a, b) => a.labels.length - b.labels.length)[0];
  const split = other?.labels.length <= 6 ? other : null;
  const groupKeys = split ? [key, split] : [key];
  const cells = cellsOver(groupKeys, measure);
  const y = amountScale(titleOf(measure), cells.map(({ mean }) => mean));
  const frame = { name: `line-${keys.indexOf(key)}-${measure.name}`, title: `${measure.name} by ${key.name}`, note: meanNote(groupKeys), half: true };
  show(frame, ({ width }) => {
    const x = keyScale(key, width - 100);
    const markOf = ({ at, mean, loses }) => ({
      x: x.place(at[0]),
      y: y.place(mean),
      loses,
      text: () => `${groupKeys.map(({ labels }, place) => labels[at[place]]).join(", ")}: ${amount(mean)} ${measure.unit}`,
    });
    const sets = (split ? placesOf(split) : [undefined]).map((place, line) => ({
      label: split && shortened(split.labels[place], 24),
      colour: runColour(line),
      joined: true,
      marks: cells.filter(({ at }) => at[1] === place).map(markOf).sort((a, b) => a.x - b.x),
    }));
    const legend = [...(split ? [{ label: split.name }, ...sets] : []), ...(cells.some(({ loses }) => loses) ? [losingEntry] : [])];
    return { ...marksChart(sets, x.axis, y.axis), legend, table: cellTable(groupKeys, measure, cells) };
  });
}

function showHeatMap(pair, measure) {
  const cells = cellsOver(pair, measure);
  const { place, isLog } = amountScale("", cells.map(({ mean }) => mean));
  const [least, most] = ends(cells.map(({ mean }) => place(mean)));
  const shadeOf = (value) => Math.min(shades.length - 1, Math.floor((shades.length * (place(value) - least)) / (most - least || 1)));
  const lowEnd = (shade) => ((at) => (isLog ? 10 ** at : at))(least + ((most - least) * shade) / shades.length);
  const steps = shades.slice(0, most > least ? undefined : 1).map((colour, shade) => ({ label: amount(lowEnd(shade)), colour, box: true }));
  const legend = [{ label: `${titleOf(measure)}, from` }, ...steps, ...(cells.some(({ loses }) => loses) ? [losingEntry] : [])];
  const frame = { name: `heat-${pair.map((key) => keys.indexOf(key)).join("-")}-${measure.name}`, title: `${measure.name} by both keys`, note: meanNote(pair), half: true };
  show(frame, ({ width }) => {
    const [x, y] = [rankScale(pair[0], width - 100), rankScale(pair[1], 220, true)];
    const paint = (plot, pixel) => {
      const { ctx } = plot;
      const edge = (value, scale) => Math.round(plot.valToPos(value, scale, true));
      for (const { at, mean, loses } of cells) {
        const [left, right] = [-0.5, 0.5].map((side) => edge(x.place(at[0]) + side, "x"));
        const [bottom, top] = [-0.5, 0.5].map((side) => edge(y.place(at[1]) + side, "y"));
        Object.assign(ctx, { fillStyle: shades[shadeOf(mean)], strokeStyle: shadeOf(mean) > 3 ? "white" : ink, lineWidth: pixel });
        ctx.fillRect(left, top, right - left, bottom - top);
        if (loses) cross(ctx, (left + right) / 2, (top + bottom) / 2, Math.min(4 * pixel, (right - left) / 2));
      }
    };
    const read = (atX, atY) => {
      const cell = cells.find(({ at }) => at[0] === x.places[Math.round(atX)] && at[1] === y.places[Math.round(atY)]);
      return cell && `${pair.map(({ labels }, key) => labels[cell.at[key]]).join(", ")}: ${amount(cell.mean)} ${measure.unit}`;
    };
    return { x: x.axis, y: y.axis, legend, paint, read, table: cellTable(pair, measure, cells) };
  });
}

const metrics = measures.filter(({ isKey }) => !isKey);
const mostHeatMaps = 6;
const varied = keys.filter(({ labels }) => labels.length > 1);
const pairs = varied.flatMap((key, at) => varied.slice(at + 1).map((other) => (other.isNumber || !key.isNumber ? [key, other] : [other, key])));
showFront();
for (const key of varied) metrics.forEach((measure) => showLines(key, measure));
for (const pair of pairs.slice(0, mostHeatMaps)) metrics.forEach((measure) => showHeatMap(pair, measure));
const drawAll = () => figures.forEach((draw) => draw());
drawAll();
addEventListener("resize", drawAll);
