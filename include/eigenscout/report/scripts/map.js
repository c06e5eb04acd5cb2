// The map: feed the chart, and find the player under the pointer.

const MAX_SVG_PLAYERS = 1500; // beyond which a canvas is quicker
const MAX_ARROWS = 12;
const POINTER_REACH = 24;

const showsSquad = () => state.view === "squad" && Boolean(chosenSquad());

/** A black centre marks the candidates beside a squad, and otherwise the shortlist, unless nobody else is shown. */
function isMarked(player) {
  if (showsSquad()) return chosenSquad().some((depth) => depth.candidates.includes(player.number));
  return Boolean(player.listed) && !chosenWords("shortlist");
}

function onMap() {
  if (!showsSquad()) return filtered();
  const players = squadPlayers();
  return state.model.players.filter((player) => players.has(player));
}

async function mountMap() {
  const [map, tip] = [byId("map"), byId("tip")];
  const { padding } = report.charts.map;
  const crowded = report.models.some((model) => model.players.length > MAX_SVG_PLAYERS);
  const view = await drawChart(map, report.charts.map, crowded ? "canvas" : "svg");
  let visible = [];
  let drawing = Promise.resolve();
  let waiting = false;

  function draw() {
    const { model, picked, x, y } = state;
    const near = picked.length === 1 ? alternativesOf(picked[0]).map(({ other }) => other) : [];
    const shown = new Set([...onMap(), ...picked, ...near]);
    visible = [...shown];
    const dots = model.players.filter((one) => inFrame(one) || shown.has(one)).map((one) => {
      const { number, player, colour, sample, fitted, projected_from, reach, scores } = one;
      const listed = shown.has(one) && isMarked(one);
      const dot = { number, player, colour, sample, fitted, projected_from, reach, scores, listed, shown: shown.has(one) };
      if (picked.includes(one)) return { ...dot, picked: true, margins: model.axes.map((_, at) => one.margins?.[at] ?? 0) };
      return { ...dot, near: near.includes(one) && picked[0].scores };
    });
    return view
      .width(Math.max(map.clientWidth - padding.left - padding.right, 100))
      .height(Math.max(map.clientHeight - padding.top - padding.bottom, 100))
      .signal("xAt", x)
      .signal("yAt", y)
      .signal("xAxis", model.axes[x])
      .signal("yAxis", model.axes[y])
      .data("players", dots)
      .data("trail", picked.flatMap(trailOf))
      .data("arrows", state.arrows ? longestArrows() : [])
      .runAsync();
  }

  // Vega takes one update at a time, so changes that arrive during one share the next.
  function redraw() {
    if (waiting) return;
    waiting = true;
    map.ariaBusy = true;
    drawing = drawing.then(async () => {
      waiting = false;
      await draw();
      map.ariaBusy = waiting;
    });
  }

  /** The player whose name or dot is nearest. A name counts from its edge, and so wins over a dot beside it. */
  function playerAt(event) {
    const frame = map.getBoundingClientRect();
    const [left, top] = [event.clientX - frame.left - padding.left, event.clientY - frame.top - padding.top];
    const [toX, toY] = [view.scale("x"), view.scale("y")];
    const placeOf = (player) => [toX(player.scores[state.x]), toY(player.scores[state.y])];
    let best = { gap: POINTER_REACH };
    for (const { bounds, datum } of view.data("halos")) {
      const [across, down] = [Math.max(bounds.x1 - left, left - bounds.x2, 0), Math.max(bounds.y1 - top, top - bounds.y2, 0)];
      // Of two names that touch, the one whose line of text is nearer.
      const gap = 3 * Math.hypot(across, down) + Math.abs((bounds.y1 + bounds.y2) / 2 - top) / 4;
      if (gap < best.gap && everyone[datum.number]) best = { gap, player: everyone[datum.number] };
    }
    for (const player of visible) {
      const [x, y] = placeOf(player);
      const gap = Math.hypot(x - left, y - top);
      if (gap < best.gap) best = { gap, player };
    }
    const [x, y] = best.player ? placeOf(best.player) : [];
    return { player: best.player, x: x + padding.left, y: y + padding.top };
  }

  map.onpointermove = (event) => {
    const { player, x, y } = playerAt(event);
    tip.hidden = !player || event.pointerType === "touch";
    map.classList.toggle("pointing", Boolean(player));
    if (!player) return;
    fill(tip, el("div", {}, el("b", {}, player.player), el("small", {}, player.facts)));
    tip.classList.toggle("leftward", x > map.clientWidth / 2);
    Object.assign(tip.style, { left: `${x}px`, top: `${y}px` });
  };
  map.onpointerleave = () => (tip.hidden = true);
  map.onclick = (event) => {
    const { player } = playerAt(event);
    tip.hidden = true;
    if (player) pick(player, state.comparing || event.shiftKey);
    else if (!state.comparing) change({ picked: [] });
  };
  listeners.push((changes) => changes.figures || redraw());
  return () => new ResizeObserver(redraw).observe(map);
}

/** The player's earlier places. History is kept for the first two axes. */
function trailOf(player) {
  const { x, y } = state;
  const steps = [...(player.path ?? []), player.scores].filter((scores) => scores[x] != null && scores[y] != null);
  if (steps.length < 2) return [];
  return steps.map((scores, at) => ({ id: player.player_id, u: scores[x], v: scores[y], recency: at / steps.length }));
}

function longestArrows() {
  const length = ({ correlations }) => Math.hypot(correlations[state.x], correlations[state.y]);
  const arrows = state.model.statistics.map((statistic) => ({ ...statistic }));
  return arrows.sort((a, b) => length(b) - length(a)).slice(0, MAX_ARROWS);
}
