// Hosts by time: every job and spell of sleep, or for a large run a raster of them. hosts_picture.cpp makes the data.
import { amount, duration } from "./look.js";

// Their lightness falls, so they keep their order in grey and for the colour-blind.
const waitClasses = [
  { below: 60, label: "under 1 min", colour: "#9bd4b3" },
  { below: 3600, label: "to 1 h", colour: "#41b6c4" },
  { below: 6 * 3600, label: "to 6 h", colour: "#2c7fb8" },
  { below: Infinity, label: "longer", colour: "#253494" },
];
const restKinds = [
  { label: "asleep", colour: "#d4d4d4" },
  { label: "switching", colour: "#E69F00" },
  { label: "down", colour: "#7f2704" },
];
const boxes = (entries) => entries.map((entry) => ({ ...entry, box: true }));

// Cores are numbered through all hosts, and a host is 1 high whatever its cores.
function heightOf(core, shapes) {
  let [height, left] = [0, core];
  for (const [hosts, cores] of shapes) {
    if (left <= hosts * cores) return height + left / cores;
    [height, left] = [height + hosts, left - hosts * cores];
  }
  return height;
}

function blocksOf({ jobs, rests, shapes, users }) {
  const blocks = rests.map(([low, hosts, from, length, kind]) => ({ from, to: from + length, low, high: low + hosts, ...restKinds[kind] }));
  for (const [id, task, user, from, length, wait, ...spans] of jobs) {
    const { colour } = waitClasses.find(({ below }) => wait < below);
    const cores = spans.reduce((sum, value, at) => sum + (at % 2) * value, 0);
    const job = { name: task > 0 ? `${id}.${task}` : `${id}`, user: users[user], wait, cores };
    for (let at = 0; at < spans.length; at += 2) {
      const [low, high] = [spans[at], spans[at] + spans[at + 1]].map((core) => heightOf(core, shapes));
      blocks.push({ from, to: from + length, low, high, colour, job });
    }
  }
  return blocks;
}

function describe({ job, label, from, to }) {
  if (!job) return `${label} for ${duration(to - from)}`;
  const owner = job.user ? ` of user ${job.user}` : "";
  return `job ${job.name}${owner}, ${amount(job.cores)} cores, waited ${duration(job.wait)}, ran ${duration(to - from)}`;
}

function exactPicture(picture) {
  const blocks = blocksOf(picture);
  const within = (area) => blocks.filter((one) => one.to > area.from && one.from < area.to && one.high > area.low && one.low < area.high);
  const rests = restKinds.filter((kind, at) => picture.rests.some((rest) => rest[4] === at));
  return {
    legend: [{ label: "Jobs that waited" }, ...boxes(waitClasses), ...(rests.length > 0 ? [{ label: "Hosts" }] : []), ...boxes(rests)],
    paint({ ctx, bbox }, area, pixel) {
      const x = (time) => bbox.left + (bbox.width * (Math.min(Math.max(time, area.from), area.to) - area.from)) / (area.to - area.from);
      const y = (host) => bbox.top + (bbox.height * (area.high - Math.min(Math.max(host, area.low), area.high))) / (area.high - area.low);
      for (const { from, to, low, high, colour, job } of within(area)) {
        const [width, height] = [x(to) - x(from), y(low) - y(high)];
        const gap = job && width > 4 * pixel && height > 3 * pixel ? 0.7 * pixel : 0;
        ctx.fillStyle = colour;
        ctx.fillRect(x(from), y(high) + gap, width - gap, height - gap);
      }
    },
    read(time, host) {
      const block = within({ from: time, to: time, low: host, high: host }).at(-1);
      return block ? describe(block) : "idle";
    },
    table: (area) => [
      ["what", "job", "user", "from_s", "to_s", "wait_s", "from_host", "to_host"],
      ...within(area).map(({ job, label, from, to, low, high }) => [label ?? "job", job?.name, job?.user, from, to, job?.wait, low, high]),
    ],
  };
}

function rasterPicture({ bands, bins, cells, hosts, rests }, span) {
  const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const levels = Uint8Array.from(cells, (digit) => digits.indexOf(digit));
  const [busyShade, restShade] = [[37, 52, 148], [230, 159, 0]];

  // The shares of a band's cores that are busy and at rest between two times.
  function shares(band, from, to) {
    const first = Math.min(Math.max(0, Math.floor((from / span) * bins)), bins - 1);
    const row = levels.subarray(band * bins, (band + 1) * bins).subarray(first, Math.max(first + 1, Math.floor((to / span) * bins)));
    const mean = (part) => row.reduce((sum, level) => sum + part(level), 0) / (7 * row.length);
    return [mean((level) => level % 8), mean((level) => level >> 3)];
  }

  function* cellsIn({ from, to }, count) {
    const width = (to - from) / count;
    for (let band = bands - 1; band >= 0; --band) {
      for (let at = 0; at < count; ++at) yield [band, from + at * width, from + (at + 1) * width];
    }
  }

  const key = [{ label: "all busy", colour: `rgb(${busyShade})` }, { label: "half busy", colour: `rgb(${busyShade},0.5)` }];
  if (rests) key.push({ label: "asleep, switching or down", colour: `rgb(${restShade})` });
  return {
    legend: [{ label: "Cores" }, ...boxes(key)],
    paint({ ctx, bbox }, area) {
      const sheet = Object.assign(document.createElement("canvas"), { width: Math.round(bbox.width), height: bands });
      const image = new ImageData(sheet.width, bands);
      let at = 0;
      for (const cell of cellsIn(area, sheet.width)) {
        const [busy, resting] = shares(...cell);
        for (const part of [0, 1, 2]) image.data[at++] = 255 - busy * (255 - busyShade[part]) - resting * (255 - restShade[part]);
        image.data[at++] = 255;
      }
      sheet.getContext("2d").putImageData(image, 0, 0);
      ctx.imageSmoothingEnabled = false;
      const [top, height] = [hosts - area.high, area.high - area.low].map((count) => (count * bands) / hosts);
      ctx.drawImage(sheet, 0, top, sheet.width, height, bbox.left, bbox.top, bbox.width, bbox.height);
    },
    read: (time, host) => `${amount(100 * shares(Math.floor((host * bands) / hosts), time, time)[0])}% busy`,
    table: (area) => [
      ["from_host", "to_host", "from_s", "to_s", "busy_share", "resting_share"],
      ...[...cellsIn(area, 500)].map(([band, from, to]) => [...[band, band + 1].map((edge) => Math.ceil((edge * hosts) / bands)), from, to, ...shares(band, from, to)]),
    ],
  };
}

export function hostsChart(picture, view) {
  const drawing = picture.cells ? rasterPicture(picture, view.span) : exactPicture(picture);
  return () => {
    const [low, high] = (view.hosts ?? [0, 1]).map((share) => share * picture.hosts);
    const area = { from: view.from, to: view.to, low, high };
    const parts = view.chartParts();
    const read = (x, y) => {
      const host = Math.floor(y);
      if (!(host >= 0 && host < picture.hosts)) return "";
      return `${picture.names?.[host] ?? `Host ${host}`}: ${drawing.read(x * view.unit.seconds, y)}`;
    };
    return {
      ...parts,
      onSelect: (x, y) => parts.onSelect(x, y, y.map((host) => Math.min(Math.max(host / picture.hosts, 0), 1))),
      y: { label: "Host (number)", range: [low, high], zooms: true, whole: high - low >= 1 },
      legend: drawing.legend,
      paint: (plot, pixel) => drawing.paint(plot, area, pixel),
      read,
      table: () => drawing.table(area),
    };
  };
}
