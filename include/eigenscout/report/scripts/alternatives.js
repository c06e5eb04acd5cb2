// The nearest players who pass the filters. There are too many pairs to work out beforehand, so this measures as
// scouting/similar.py does, from the same scores, errors and thresholds.

const ALTERNATIVES = 5;

const sum = (values) => values.reduce((total, value) => total + value, 0);

function matchedModels(player) {
  const others = state.alone ? [] : (player.disciplines ?? []);
  return report.models.filter(({ name }) => name === player.model || others.includes(name));
}

function alternativesOf(player) {
  const [models, { players }] = [matchedModels(player), modelOf(player)];
  const rowsOf = ({ player_id }) => models.map((model) => model.byId.get(player_id));
  const retained = (rows, field) => rows.flatMap((row, at) => (row[field] ?? []).slice(0, models[at].summary.k));
  const [scores, margins] = ["scores", "margins"].map((field) => retained(rowsOf(player), field));
  const gaps = (rows) => retained(rows, "scores").map((score, at) => score - scores[at]);
  const variances = (rows) => retained(rows, "margins").map((margin, at) => (margin ** 2 + margins[at] ** 2) / report.margin ** 2);
  const line = sum(models.map((model) => model.likeness_line));
  return (player.neighbours ?? players.map((_, at) => [at]))
    .map(([at, distance]) => ({ other: players[at], rows: rowsOf(players[at]), distance }))
    .filter(({ other, rows }) => other !== player && rows.every((row) => row && meets(row)) && rows.some(hasRole))
    .map((one) => ({ ...one, distance: one.distance ?? Math.hypot(...gaps(one.rows)) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, ALTERNATIVES)
    .map((one) => ({ ...one, verdict: player.neighbours ? "" : judge(gaps(one.rows), variances(one.rows), line) }));
}

function judge(gaps, variances, line) {
  if (!sum(variances)) return "";
  const mean = sum(gaps.map((gap, at) => gap ** 2 + variances[at]));
  const width = sum(gaps.map((gap, at) => 4 * gap ** 2 * variances[at] + 2 * variances[at] ** 2)) / (9 * mean ** 2);
  const z = (Math.cbrt(line / mean) - 1 + width) / Math.sqrt(width);
  const chance = (1 + Math.tanh(report.logisticSlope * z)) / 2;
  return `${report.verdicts.find(([, least]) => chance >= least)[0]} (${figure(100 * chance)}%)`;
}
