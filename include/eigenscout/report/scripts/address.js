// Keep the reader's choices in the address, so that they survive a reload and can be sent as a link.

function saveAddress() {
  const entries = [
    ["model", state.model.name],
    ["view", state.view],
    ["by", state.ranking.measure.name],
    ...state.picked.map((player) => ["player", player.player_id]),
    ...[...state.roles].map((role) => ["role", role]),
    ...[...state.chosen]
      .filter(([control, option]) => option !== control.options[control.chosen])
      .map(([control, option]) => [control.name, option.label]),
  ];
  history.replaceState(null, "", `#${new URLSearchParams(entries)}`);
}

/** Whatever the address names that this release does not have is passed over. */
function openAddress(views) {
  const asked = new URLSearchParams(location.hash.slice(1));
  const model = report.models.find(({ name }) => name === asked.get("model")) ?? report.models[report.opening];
  if (asked.has("model")) state.roles = new Set(asked.getAll("role"));
  for (const control of report.controls) {
    const option = control.options.find(({ label }) => label === asked.get(control.name));
    if (option) state.chosen.set(control, option);
  }
  openModel(model, {
    view: views.includes(asked.get("view")) ? asked.get("view") : views[0],
    ranking: model.rankings.find(({ measure }) => measure.name === asked.get("by")) ?? model.rankings[0],
    picked: asked.getAll("player").map((id) => model.byId.get(id)).filter(Boolean).slice(0, 2),
  });
}
