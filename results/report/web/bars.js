// Bars in groups: a group for each category, and in it a bar for each run.
import { textWidth } from "./figure.js";
import { amount, font, ink, largest, runColour, runLabel, shortened } from "./look.js";

// `values` and `targets` have a list for each run, with a figure or null for each of `labels`.
export function barChart(runs, { labels, values, targets, xLabel, yLabel, unit }) {
  const colourOf = (run) => runs[run].colour ?? runColour(run);
  const places = labels.map((label, at) => at);
  const names = labels.map((label) => shortened(label, 14));
  const spare = Math.max(0, 3 - labels.length) / 2; // Or a lone bar would fill the chart.
  const barWidth = (runs.length > 1 ? 0.8 : 0.6) / runs.length;
  const leftOf = (run, place) => place + (run - runs.length / 2) * barWidth;
  const hasTargets = Boolean(targets?.flat().some((target) => target !== null));

  function paint(plot, pixel) {
    const { ctx } = plot;
    const [x, y] = ["x", "y"].map((scale) => (value) => plot.valToPos(value, scale, true));
    const width = x(barWidth) - x(0);
    const fits = (value) => value === null || textWidth(amount(value)) * (11 / 13) * pixel <= width * (runs.length > 1 ? 1 : 1.5);
    const showsFigures = !hasTargets && values.flat().every(fits);
    Object.assign(ctx, { font: font(11 * pixel), fillStyle: ink, textAlign: "center", textBaseline: "bottom" });
    runs.forEach((any, run) => {
      for (const place of places) {
        const [left, value, target] = [x(leftOf(run, place)), values[run][place], targets?.[run][place] ?? null];
        if (target !== null) ctx.fillRect(left - pixel, y(target) - pixel, width + 2 * pixel, 2 * pixel);
        if (showsFigures && value !== null) ctx.fillText(amount(value), left + width / 2, y(value) - 2 * pixel);
      }
    });
  }

  const barsOf = (any, run) => ({
    fill: colourOf(run),
    width: 0,
    paths: uPlot.paths.bars({
      disp: {
        x0: { unit: 1, values: () => places.map((place) => leftOf(run, place)) },
        size: { unit: 1, values: () => places.map(() => barWidth) },
      },
    }),
  });

  function read(x) {
    const place = Math.round(x);
    if (!(place >= 0 && place < labels.length)) return "";
    const target = (run) => (hasTargets ? ` against ${amount(targets[run][place])}` : "");
    const figures = runs.map(({ letter }, run) => `${letter} ${amount(values[run][place])}${target(run)}`);
    return `${labels[place]}: ${figures.join(", ")} (${unit})`;
  }

  const table = () => [
    [xLabel, ...runs.map((run) => `${runLabel(run)} (${unit})`), ...(hasTargets ? runs.map((run) => `target of ${run.letter} (${unit})`) : [])],
    ...labels.map((label, place) => [label, ...[...values, ...(hasTargets ? targets : [])].map((list) => list[place])]),
  ];

  const legend = runs.length > 1 ? runs.map((run, at) => ({ label: runLabel(run), colour: colourOf(at), box: true })) : [];
  if (hasTargets) legend.push({ label: "Target", colour: ink });
  return ({ width }) => {
    const longest = largest([names.map(textWidth)]);
    const turned = longest + 6 > (width - 98) / (labels.length + 2 * spare);
    const range = [-0.5 - spare, labels.length - 0.5 + spare];
    return {
      x: { label: xLabel, range, ticks: places, names, turned, size: turned ? 20 + 0.65 * longest : 24 },
      y: { label: `${yLabel} (${unit})`, range: [0, 1.1 * largest([...values, ...(targets ?? [])]) || 1] },
      legend,
      data: [places, ...values],
      series: runs.map(barsOf),
      paint,
      read,
      table,
    };
  };
}
