// The players at the ends of the two axes.

const STANDOUTS = 4;

function standouts() {
  const shown = filtered();
  const regulars = shown.filter((player) => player.established && !player.projected_from);
  const pool = regulars.length >= 2 * STANDOUTS ? regulars : shown;
  const end = (at, sign) => {
    const axis = state.model.axes[at];
    const beyond = axis.name ? pool.filter((player) => sign * player.scores[at] > 0) : [];
    const furthest = beyond.sort((a, b) => sign * (b.scores[at] - a.scores[at])).slice(0, STANDOUTS);
    const arrow = (at === state.x ? "←→" : "↓↑")[Number(sign > 0)];
    const rows = furthest.map((player) => playerRow(player, el("small", {}, player.team)));
    return rows.length > 0 && [el("h3", {}, `${arrow} ${sign > 0 ? axis.high : axis.low}`), el("ul.players", {}, rows)];
  };
  return [
    el("p.lead", {}, shown.length ? "Players close together on the map play alike. Pick one for their figures and alternatives." : "No player passes these filters."),
    end(state.x, 1),
    end(state.y, 1),
    end(state.y, -1),
    end(state.x, -1),
  ];
}
