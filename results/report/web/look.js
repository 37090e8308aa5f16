// Colours, type and the wording of numbers, for all charts.

// Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
const palette = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#555555"];
export const ink = "#1a1a1a";
export const gridColour = "#e6e6e6";

export const runColour = (run) => palette[run % palette.length];
export const font = (pixels) => `${Math.round(pixels)}px Helvetica, Arial, "Liberation Sans", sans-serif`;

export const shortened = (text, most) => ([...text].length <= most ? text : `${[...text].slice(0, most - 1).join("")}…`);
export const runLabel = (run) => run.label ?? `${run.letter}: ${shortened(run.name.replace(/^A with |^[^=]*\//, ""), 54)}`;

// To three digits, but whole numbers keep all of theirs.
export function amount(value) {
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value === null ? "none" : value.toLocaleString("en-US", digits);
}

const timeUnits = [
  { seconds: 86400, name: "days" },
  { seconds: 3600, name: "h" },
  { seconds: 60, name: "min" },
  { seconds: 1, name: "s" },
];

export const timeUnit = (seconds) => timeUnits.find((unit) => seconds >= 3 * unit.seconds) ?? timeUnits.at(-1);

export function duration(seconds) {
  const unit = timeUnit(seconds);
  return `${amount(seconds / unit.seconds)} ${unit.name}`;
}

export const largest = (lists) => lists.flat().reduce((most, value) => Math.max(most, value ?? 0), 0);
