// Put the page together.

const VIEWS = { ranking: ["Ranking", rankingView], squad: ["Squad", squadView], extremes: ["Extremes", standouts] };

/** The view to open on comes first. */
function usefulViews() {
  const hasImpact = everyone.some((player) => player.impact != null);
  const first = report.retainedFor !== null ? "squad" : hasImpact ? "ranking" : "extremes";
  return [first, ...Object.keys(VIEWS)].filter((view) => view !== "squad" || squads.size);
}

function listPanel() {
  const tab = ([view, [title]]) =>
    usefulViews().includes(view) && el("button", { id: `view-${view}`, ariaPressed: view === state.view, onclick: () => change({ view }) }, title);
  return [el("div.tabs.views", {}, Object.entries(VIEWS).map(tab)), VIEWS[state.view][1]()];
}

function focusCard() {
  byId("panel").querySelector(".who > :last-child h2, .views [aria-pressed=true]").focus({ preventScroll: true });
}

/** The panel is built anew, so the focus is given to the same control again, or else to the panel's heading. */
function showPanel(changes) {
  const panel = byId("panel");
  const focused = panel.contains(document.activeElement) && document.activeElement;
  fill(panel, state.picked.length ? playerCard(state.picked) : listPanel());
  panel.dataset.view = state.picked.length ? "card" : state.view;
  if (focused && byId(focused.id || "none")) byId(focused.id).focus({ preventScroll: true });
  else if (focused) focusCard();
  if (!changes.picked) return;
  panel.scrollTop = 0;
  if (changes.picked.length && "figures" in changes) panel.firstChild.scrollIntoView({ block: "nearest" });
}

mountControls();
mountSearch();
const followSize = await mountMap();
listeners.push(showPanel, ({ model }) => model && drawScree());
openAddress(usefulViews());
listeners.push(saveAddress);
followSize();

byId("download").onclick = downloadPlayers;
for (const link of document.querySelectorAll("[data-player]")) {
  link.onclick = () => pick(state.model.players[link.dataset.player]);
}
addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && !(target.id === "search" && target.value)) change({ picked: [], comparing: false });
});
