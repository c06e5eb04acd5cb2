// The card's figures with their percentiles, and the player's path through earlier releases.

const SIDES = ["first", "second"];
const FIGURES = { raw: "Scorecard", raw_elsewhere: "Elsewhere", value: "Estimate", why: "Why" };

/** A scorecard from a small sample misleads, so such a card opens on the estimates. */
function scorecard(players) {
  const has = (kind) => (kind === "why" ? players.length === 1 : players.some((player) => player.percentiles[kind]?.length) || kind === "raw");
  const opening = has("value") && players.some((player) => !player.fitted && !player.projected_from) ? "value" : "raw";
  const kind = state.figures && has(state.figures) ? state.figures : opening;
  const tab = ([figures, name]) =>
    has(figures) &&
    el("button", { id: `figures-${figures}`, ariaPressed: figures === kind, onclick: () => change({ figures }) }, figures === "raw" && !has("value") ? "Figures" : name);
  return [el("div.tabs.figures", {}, Object.entries(FIGURES).map(tab)), kind === "why" ? explanation(players[0]) : figureTable(players, kind, has("value"))];
}

function figureTable(players, kind, estimated) {
  const head = el(
    "tr",
    {},
    el("td"),
    players.map((_, side) => el(`th.${SIDES[side]}`, {}, players.length > 1 && el("i.marker"))),
    el("th", {}, "Percentile"),
  );
  const row = (statistic, at) =>
    el(
      "tr",
      {},
      el("th", { title: statistic.description || statistic.unit }, statistic.title),
      players.map((player) => el("td.figure", {}, figure(player[kind]?.[at], statistic.decimals))),
      el("td.percentile", {}, players.map((player, side) => percentileBar(player.percentiles[kind]?.[at], side))),
    );
  return [
    el("table.scorecard", {}, el("thead", {}, head), el("tbody", {}, state.model.statistics.map(row))),
    el(
      "p.note",
      {},
      kind === "raw_elsewhere" && "This is the scorecard in other leagues. ",
      `Percentiles are among ${figure(state.model.summary.fitted)} fitted players: higher is more, not always better. `,
      estimated && "The map is drawn from the estimates.",
    ),
  ];
}

/** The sentences are those of `eigenscout explain`. */
function explanation(player) {
  const { statistics, axes, summary } = state.model;
  const step = (statistic, at) => {
    const shown = (value) => figure(value, statistic.decimals);
    const value = (player.value ?? player.raw)[at];
    const pulls = statistic.slopes.filter((_, axis) => axes[axis].name).map((slope) => slope * (value - statistic.mean));
    const margin = player.value_se?.[at] ? ` ± ${shown(report.margin * player.value_se[at])}` : "";
    const sample = player.samples?.[at] != null && `${figure(player.samples[at])} ${summary.sample_unit}`;
    const par = player.above_par?.[at] != null && `${signed(player.above_par[at], statistic.decimals)} against par`;
    const facts = [sample, `average ${shown(statistic.mean)}`, par, ...pulls.map((pull, axis) => `${axes[axis].name} ${signed(pull, 2)}`)];
    const way = player.percentiles.value ? `${shown(player.raw[at])} → ${shown(value)}${margin}` : shown(value);
    const item = el(
      "li",
      {},
      el("p", {}, el("span", {}, statistic.title), el("b", {}, way)),
      el("small", {}, facts.filter(Boolean).join(" · ")),
    );
    return { item, basis: player.bases?.[at] ?? 0, size: Math.hypot(...pulls) };
  };
  const steps = statistics.map(step).sort((a, b) => b.size - a.size);
  const group = (basis) => [
    player.bases && el("h3.basis", {}, report.bases[basis]),
    el("ul.steps", {}, steps.filter((one) => one.basis === basis).map(({ item }) => item)),
  ];
  return [
    player.summary.map((sentence) => el("p.summary", {}, sentence)),
    el("p.note", {}, player.percentiles.value && "Scorecard → estimate. ", "The PC figures are each feature’s pull on the map."),
    [...new Set(steps.map(({ basis }) => basis))].map(group),
  ];
}

function percentileBar(percentile, side) {
  return el(`div.${SIDES[side]}`, {}, el("i.bar", { "--share": `${percentile ?? 0}%` }), el("span", {}, figure(percentile)));
}

function pastScores(player) {
  const first = (player.path ?? []).findIndex(([score]) => score !== null);
  if (first < 0) return null;
  const chart = (axis, at) => {
    const scores = [...player.path, player.scores].map((step) => step[at]).filter((score) => score !== null);
    if (!axis.name || scores.length < 2) return null;
    const ends = `${axis.name} ${scoreFigure(scores[0], axis)} → ${scoreFigure(scores.at(-1), axis)}`;
    return el("div", {}, sparkline(scores, axis.spread / 2), el("small", {}, ends));
  };
  const charts = state.model.axes.slice(0, 2).map(chart);
  return el("div.past", {}, el("h3", {}, `Path since ${shortDate(state.model.days[first])}`), charts);
}

/** `least` is the smallest range drawn, so that a player who has hardly moved gets a flat line. */
function sparkline(scores, least) {
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const height = (score) => 15 - (26 * (score - (low + high) / 2)) / Math.max(high - low, least);
  const [svg, line] = ["svg", "polyline"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 160 30");
  line.setAttribute("points", scores.map((score, at) => [(160 * at) / (scores.length - 1), height(score)]).join(" "));
  svg.append(line);
  return svg;
}
