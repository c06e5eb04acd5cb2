// The model's tabs, the filters and the key. Those that a model has no data for are hidden.

const ALWAYS_IN_SIGHT = ["team", "shortlist", "price"];

function mountControls() {
  const more = byId("more");
  more.onclick = () => {
    byId("drawer").hidden = !byId("drawer").hidden;
    more.ariaExpanded = !byId("drawer").hidden;
  };
  for (const control of report.controls) {
    byId(ALWAYS_IN_SIGHT.includes(control.name) ? "main-filters" : "filters").append(makeField(control));
  }
  const off = new Map(report.controls.map((control) => [control, control.options[0]]));
  byId("everyone").onclick = () => change({ chosen: off, roles: new Set() });
  byId("reset").onclick = () => {
    Object.assign(state, openingFilters());
    openModel(state.model);
  };
  byId("arrows").onchange = ({ target }) => change({ arrows: target.checked });
  for (const [own, other] of ["xy", "yx"]) {
    byId(`${own}-axis`).onchange = ({ target }) => {
      const at = Number(target.value);
      change({ [own]: at, [other]: state[other] === at ? state[own] : state[other] });
    };
  }
  for (const tab of document.querySelectorAll("#models button")) tab.onclick = () => openModel(report.models[tab.value]);
  listeners.push(({ model }) => {
    if (model) offerChoices(model);
    showChoices();
  });
}

function makeField(control) {
  const { name, label, options } = control;
  const choose = (at) => change({ chosen: new Map(state.chosen).set(control, options[at]) });
  if (control.is_tick_box) {
    control.field = el("input", { name, type: "checkbox", onchange: ({ target }) => choose(Number(target.checked)) });
    return el("label", {}, control.field, options[1].label);
  }
  control.field = el("select", { name, ariaLabel: label, onchange: ({ target }) => choose(target.value) });
  return el("label", {}, !ALWAYS_IN_SIGHT.includes(name) && el("span", {}, label), control.field);
}

function offerChoices(model) {
  const at = report.models.indexOf(model);
  const labels = { team: "All teams", price: "Any price" };
  for (const control of report.controls) {
    const isOffered = (option, place) => place === control.chosen || option === state.chosen.get(control) || isOfUse(option, model);
    const offered = control.options.map((option, place) => isOffered(option, place) && new Option((!place && labels[control.name]) || option.label, place));
    if (control.field.options) fill(control.field, offered);
    control.field.closest("label").hidden = offered.filter(Boolean).length < 2;
  }
  for (const id of ["x-axis", "y-axis"]) {
    const choice = (axis, at) => el("optgroup", { label: `${axis.low} → ${axis.high}` }, new Option(axis.name, at));
    fill(byId(id), model.axes.map(choice));
    byId(id).closest("label").hidden = !model.axes[1].name;
  }
  fill(byId("roles"), model.roles.map(roleChip));
  byId("key-size").hidden = !model.players.some((player) => player.sample != null);
  for (const part of document.querySelectorAll("[data-model]")) part.hidden = Number(part.dataset.model) !== at;
  for (const tab of document.querySelectorAll("#models button")) tab.ariaPressed = Number(tab.value) === at;
}

function roleChip({ name, colour }) {
  const toggle = () => {
    const roles = new Set(state.roles);
    if (!roles.delete(name)) roles.add(name);
    change({ roles });
  };
  return el("button", { value: name, onclick: toggle }, swatch(colour), name);
}

function showChoices() {
  for (const [control, option] of state.chosen) {
    const at = control.options.indexOf(option);
    Object.assign(control.field, control.field.options ? { value: at } : { checked: at > 0 });
  }
  byId("x-axis").value = state.x;
  byId("y-axis").value = state.y;
  byId("arrows").checked = state.arrows;
  for (const chip of byId("roles").children) chip.ariaPressed = state.roles.has(chip.value);

  const shown = onMap();
  const words = showsSquad() ? `${chosenTeam() || "the squad"}, and candidates (${filterWords(isNotTeam) || "anyone"})` : filterWords();
  fill(byId("count"), `${figure(shown.length)} of ${figure(state.model.summary.players)} players`);
  fill(byId("conditions"), words && `: ${words}.`);
  byId("everyone").hidden = !filterWords();
  byId("reset").hidden = !state.roles.size && [...state.chosen].every(([control, option]) => option === control.options[control.chosen]);
  byId("key-projected").hidden = !shown.some((player) => !player.fitted && !player.projected_from);
  byId("key-league").hidden = !shown.some((player) => player.projected_from);
  byId("key-listed").hidden = !shown.some(isMarked);
  byId("key-listed").lastChild.data = showsSquad() ? " candidate" : " shortlist";
  byId("key-grey").hidden = state.model.players.filter(inFrame).length <= shown.length;
}
