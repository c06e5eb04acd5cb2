// What the reader has chosen, and which players follow from it. Python has already tried each filter's every option
// on every player (report/controls.py), so no rule is repeated here.

const report = JSON.parse(byId("data").textContent);
const everyone = report.models.flatMap((model) => model.players);
everyone.forEach((player, number) => (player.number = number));
for (const model of report.models) model.byId = new Map(model.players.map((player) => [player.player_id, player]));
for (const option of report.controls.flatMap((control) => control.options)) option.passing &&= atob(option.passing);

const openingFilters = () => ({
  chosen: new Map(report.controls.map((control) => [control, control.options[control.chosen]])),
  roles: new Set(report.roles),
});
const state = { ...openingFilters(), picked: [], arrows: false, figures: null, alone: false };
const listeners = [];

const modelOf = (player) => report.models.find((model) => model.name === player.model);
const chosenWords = (name) => [...state.chosen].find(([control]) => control.name === name)?.[1].words ?? "";
const chosenTeam = () => chosenWords("team");

function change(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener(changes);
}

/** Roles and a team that the model does not have are dropped. */
function openModel(model, more = {}) {
  const chosen = new Map(state.chosen);
  for (const [control, option] of chosen) {
    if (control.name === "team" && !isOfUse(option, model)) chosen.set(control, control.options[0]);
  }
  change({
    model,
    x: 0,
    y: 1,
    chosen,
    roles: new Set(model.roles.map((role) => role.name).filter((name) => state.roles.has(name))),
    ranking: model.rankings[0],
    reversed: false,
    picked: state.picked.map((player) => model.byId.get(player.player_id)).filter(Boolean),
    comparing: false,
    ...more,
  });
}

function pick(player, beside = state.comparing) {
  if (player.model !== state.model.name) return openModel(modelOf(player), { picked: [player], figures: null });
  const [first] = state.picked;
  change({ picked: beside && first && first !== player ? [first, player] : [player], comparing: false, figures: null });
}

const admits = ({ passing }, { number }) => !passing || Boolean((passing.charCodeAt(number >> 3) >> (number & 7)) & 1);
const isOfUse = (option, model) => model.players.some((player) => admits(option, player));
const hasRole = (player) => !state.roles.size || state.roles.has(player.role);

/** Whether the player meets the chosen options of the filters whose names `counts` accepts. */
function meets(player, counts = () => true) {
  for (const [control, option] of state.chosen) if (counts(control.name) && !admits(option, player)) return false;
  return true;
}

const passesFilters = (player) => meets(player) && hasRole(player);
const filtered = () => state.model.players.filter(passesFilters);

/** Whether the map makes room for the player. The other filters leave its frame, and so every dot, in place. */
const inFrame = (player) => meets(player, (name) => report.framing.includes(name));

function filterWords(counts = () => true) {
  const chosen = [...state.chosen].filter(([control]) => counts(control.name)).map(([, option]) => option.words);
  return [[...state.roles].join(" or "), ...chosen].filter(Boolean).join("; ");
}
