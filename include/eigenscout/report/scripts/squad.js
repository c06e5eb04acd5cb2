// The chosen team's squad by role, as scouting/squad.py reviewed it. The other filters choose the candidates.

const CANDIDATES = 3;

const squads = new Map(report.squads);
const chosenSquad = () => squads.get(chosenTeam());
const isNotTeam = (name) => name !== "team";
const numbered = (numbers) => numbers.map((number) => everyone[number]);

function candidatesFor(depth) {
  return numbered(depth.candidates).filter((player) => meets(player, isNotTeam) && hasRole(player)).slice(0, CANDIDATES);
}

/** Whom the map shows beside the squad view: the squad, and the candidates for its holes. */
function squadPlayers() {
  return new Set(chosenSquad().flatMap((depth) => [...numbered([...depth.established, ...depth.others]).filter(inFrame), ...candidatesFor(depth)]));
}

function squadView() {
  const depths = chosenSquad();
  if (!depths) return el("p.lead", {}, "Choose a team above the map to see where its squad is thin.");
  const member = (player) => {
    const words = player.established && player.impact != null ? ` ${signed(player.impact, 1)}` : "";
    const kind = player.established ? "button.name" : "button.name.faint";
    return el(kind, { onclick: () => pick(player), title: player.facts }, player.player, el("small", {}, words));
  };
  const candidate = (player) => playerRow(player, priceOf(player) || el("small", {}, player.team), el("b.impact", {}, player.impact_words));
  const role = (depth) => {
    const rows = candidatesFor(depth).map(candidate);
    return el(
      depth.hole ? "div.depth.hole" : "div.depth",
      {},
      el("h3", {}, el("span", {}, depth.role), depth.hole && el("span.tag.quarantined", {}, depth.hole)),
      el("small", {}, depth.verdict),
      el("p.members", {}, numbered([...depth.established, ...depth.others]).map(member)),
      depth.hole && (rows.length ? el("ul.players.candidates", {}, rows) : el("p.note", {}, "No candidate passes the filters.")),
    );
  };
  const whose = [chosenTeam(), report.retainedFor === chosenTeam() && "retained players"].filter(Boolean).join(": ");
  return [
    el("h2", {}, whose),
    el("p.lead", {}, "Holes come first, each with the best candidates. The figures are impact. Grey names have small samples, and do not count."),
    [...depths.filter((depth) => depth.hole), ...depths.filter((depth) => !depth.hole)].map(role),
  ];
}
