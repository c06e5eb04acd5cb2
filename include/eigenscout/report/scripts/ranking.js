// The best players who pass the filters, in the order that scouting/rank.py gave.

const RANKED = 20;

function rankingView() {
  const { model, ranking, reversed } = state;
  const { measure } = ranking;
  const ordered = ranking.order.map((at) => model.players[at]).filter(passesFilters);
  const best = (reversed ? ordered.reverse() : ordered).slice(0, RANKED);
  const at = measure.feature;
  const valueOf = (player) => (at === null ? player.impact : (player.value ?? player.raw)[at]);
  const marginOf = (player) => report.margin * ((at === null ? player.impact_se : player.value_se?.[at]) ?? 0);
  const ends = best.flatMap((player) => [valueOf(player) - marginOf(player), valueOf(player) + marginOf(player)]);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const place = (value) => (100 * (value - low)) / (high - low || 1);
  const row = (player) => {
    const [value, margin] = [valueOf(player), marginOf(player)];
    const words = (at === null ? signed : figure)(value, measure.decimals);
    return playerRow(player, priceOf(player), track("first", place, value, margin), el("b.figure", {}, words));
  };

  const onchange = ({ target }) => change({ ranking: model.rankings[target.value], reversed: false });
  const options = model.rankings.map((one, at) => new Option(one.measure.title, at, false, one === ranking));
  const end = measure.lowest_first === reversed ? "Highest first" : "Lowest first";
  const unit = measure.unit && `In ${measure.unit}. `;
  return [
    el(
      "div.rank-by",
      {},
      el("select", { id: "rank-by", ariaLabel: "Rank by", onchange }, options),
      el("button.link", { id: "reverse", onclick: () => change({ reversed: !reversed }) }, end),
    ),
    el("p.lead", {}, unit, best.some(marginOf) && "The bars are 90% intervals: where they overlap, the order is in doubt."),
    best.length ? el("ul.players.ranking", {}, best.map(row)) : el("p.lead", {}, "No player passes these filters."),
    ordered.length > RANKED && el("p.note", {}, `The first ${RANKED} of ${figure(ordered.length)}. The CSV has them all.`),
  ];
}
