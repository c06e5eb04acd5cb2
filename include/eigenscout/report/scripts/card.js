// The card of one player, or of two side by side.

const TRACK_SPREADS = 3.5; // standard deviations from the middle of an axis's track to its end

function playerCard(players) {
  const alone = players.length === 1;
  return [
    el("div.who", {}, players.map(cardHeading)),
    alone && otherCards(players[0]),
    players.map((player) => cautions(player, alone)),
    keyFacts(players),
    [...new Set([state.x, state.y])].map((at) => axisTrack(players, at)),
    alone && alternatives(players[0]),
    scorecard(players),
    alone && pastScores(players[0]),
    footnotes(players),
  ];
}

function cardHeading(player, at, players) {
  const others = players.filter((other) => other !== player);
  const close = () => change({ picked: others, comparing: false });
  const compare = () => {
    change({ comparing: !state.comparing });
    if (state.comparing) byId("search").focus();
  };
  return el(
    `div.${SIDES[at]}`,
    {},
    el("h2", { tabIndex: -1 }, others.length ? el("i.marker") : swatch(player.colour), player.player),
    !others.length && el("button.compare", { id: "compare", onclick: compare, ariaPressed: state.comparing }, "Compare"),
    el("button.close", { onclick: close, ariaLabel: `Close ${player.player}` }, "×"),
    el("p", {}, state.comparing ? "Click or find a second player." : player.facts),
    player.profile && el("p", {}, player.profile),
  );
}

function otherCards(player) {
  const link = (model) => {
    const row = model !== state.model && model.byId.get(player.player_id);
    return row && el("button.link", { onclick: () => pick(row) }, `${model.title} card →`);
  };
  return el("p.other-cards", {}, report.models.map(link));
}

function mapQuality(player) {
  const shown = [state.x, state.y].filter((at) => state.model.axes[at].name).map((at) => player.scores[at]);
  return player.reach ? Math.min((Math.hypot(...shown) / player.reach) ** 2, 1) : 1;
}

function cautions(player, alone) {
  const poorBelow = report.charts.map.signals.find(({ name }) => name === "poorBelow").value;
  const sentences = [
    player.projected_from && `Projected from ${player.projected_from}.`,
    !player.established && player.sample != null && "The sample is small.",
    !player.projected_from && !player.fitted && "Placed on axes that other players define.",
    mapQuality(player) < poorBelow && "These two axes miss most of what sets this player apart.",
  ].filter(Boolean);
  return sentences.length > 0 && el("p.caution", {}, !alone && el("b", {}, `${player.player}: `), sentences.join(" "));
}

/** Impact, and the player's cells in the shortlist. */
function keyFacts(players) {
  const row = (selector, title, read) =>
    players.some(read) && el(selector, {}, el("th", {}, title), players.map((player) => el("td", {}, read(player) || "–")));
  const rows = [
    row("tr.impact", `Impact, in ${report.impactUnit}`, (player) => player.impact_words),
    ...report.listColumns.map((column, at) => row("tr.listed", column, (player) => player.listed?.[at])),
  ];
  return rows.some(Boolean) && el("table.facts", {}, rows);
}

function axisTrack(players, at) {
  const axis = state.model.axes[at];
  if (!axis.name) return null;
  const place = (score) => 50 + (50 * score) / (TRACK_SPREADS * axis.spread);
  const lane = (player, side) => {
    const [score, margin] = [player.scores[at], player.margins?.[at] ?? 0];
    const words = scoreFigure(score, axis) + (margin ? ` ± ${scoreFigure(margin, axis)}` : "");
    return [track(SIDES[side], place, score, margin), el("span", {}, `${axis.name} `, el("b", {}, words))];
  };
  return el("div.axis", {}, el("small", {}, [axis.low, axis.high].map((end) => el("span", {}, end.replaceAll(", ", ",\n")))), players.map(lane));
}

function alternatives(player) {
  const row = ({ other, rows, distance, verdict }) => {
    const compare = el("button.link", { onclick: () => pick(other, true), ariaLabel: `Compare with ${other.player}` }, "compare");
    const impacts = rows.map((one) => one.impact_words).filter(Boolean).join(" and ");
    const details = [
      el("span.verdict", {}, verdict),
      el("span", {}, `${scoreFigure(distance, state.model.axes[0])} away`),
      el("span", {}, impacts && `impact ${impacts}`),
      el("span", {}, other.last_played && `played ${shortDate(other.last_played)}`),
    ];
    return playerRow(other, priceOf(other), compare, el("small.under", {}, details));
  };
  const found = alternativesOf(player);
  const rows = found.map(row);
  const isAnyAlike = found.some(({ verdict }) => verdict.startsWith(report.verdicts[0][0]));
  const titles = matchedModels(player).map((model) => model.title.toLowerCase());
  const toggle = () => change({ alone: !state.alone });
  const other = state.alone ? "Match as an all-rounder" : `Match on ${state.model.title.toLowerCase()} alone`;
  return el(
    "div.near",
    {},
    el("h3", {}, "Nearest alternatives", titles.length > 1 && `, on ${titles.join(" and ")}`),
    rows.length ? el("ul.players.alternatives", {}, rows) : el("p.note", {}, "Nobody else passes the filters."),
    found[0]?.verdict && el("p.note.advice", {}, report.advice[isAnyAlike ? 0 : 1]),
    player.disciplines && el("button.link.small", { id: "alone", onclick: toggle }, other),
  );
}

const priceOf = (player) => player.price && el("span.price", {}, player.price);

function playerRow(player, ...extras) {
  const name = el("button.name", { onclick: () => pick(player), title: player.facts }, player.player);
  const small = !player.established && el("small", { title: "A small sample" }, "small sample");
  return el("li", {}, swatch(player.colour), name, small, extras);
}

function footnotes(players) {
  const [player] = players;
  return el(
    "p.note",
    {},
    player.margins && "± and the shaded box are 90% intervals. ",
    trailOf(player).length > 0 && "On the map, the solid line is the path. ",
    players.length === 1 && [
      "Dotted lines lead to the alternatives. ",
      player.margins && "A percentage is the chance of being more alike than a typical pair. ",
      `The map shows ${figure(100 * mapQuality(player))}% of this player’s difference from the average. `,
      `Hotelling’s T² is ${figure(player.t2, 1)}, and the residual distance ${scoreFigure(player.residual, state.model.axes[0])}.`,
    ],
  );
}
