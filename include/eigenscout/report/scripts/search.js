// Find a player by name, whatever the filters or the model. The keys and the steps are those of scouting/names.py.

const MAX_MATCHES = 8;

function wordsOf(text) {
  const [surname, ...given] = text.split(",");
  const letters = [...`${given.join(" ")} ${surname}`.toLowerCase().normalize("NFKD").replace(/[\p{M}'’]/gu, "")];
  return letters.map((letter) => report.letters[letter] ?? letter).join("").split(/[\s.,()‘`‐–-]+/).filter(Boolean);
}

/** Lowest is best. The last step is the page's own, for a name that is still being typed. */
function closeness(typed, { whole, words, initial, visitor }) {
  const hasAll = (own) => typed.every((word) => own.includes(word));
  const steps = [
    typed.join("") === whole[0],
    whole.includes(typed.join("")),
    hasAll(words[0]),
    words.some(hasAll),
    typed.length > 1 && `${typed[0][0]} ${typed.at(-1)}` === initial,
    words.some((own) => typed.every((word) => own.some((part) => part.startsWith(word)))),
  ];
  const step = steps.indexOf(true);
  return step < 0 ? null : 100 * Math.max(step - 3, 0) + 10 * visitor + step;
}

function findPlayers(query) {
  const typed = wordsOf(query);
  const sample = (player) => (player.balls ?? 0) + (player.balls_elsewhere ?? 0);
  const rows = state.comparing ? state.model.players : everyone.filter((player) => player.is_main !== false);
  return (typed.length ? rows : [])
    .map((player) => ({ player, fit: player.player_id === query.trim() ? -1 : closeness(typed, player.keys) }))
    .filter(({ fit }) => fit !== null)
    .sort((a, b) => a.fit - b.fit || sample(b.player) - sample(a.player))
    .map(({ player }) => player);
}

function mountSearch() {
  const [input, list] = [byId("search"), byId("matches")];
  let found = [];
  let active = 0;

  function choose(player) {
    input.value = "";
    pick(player);
    focusCard();
  }

  function show() {
    const option = (player, at) =>
      el(
        "div",
        { id: `match-${at}`, role: "option", ariaSelected: at === active, onclick: () => choose(player) },
        el("b", {}, player.player),
        el("small", {}, player.facts),
      );
    fill(list, found.length ? found.map(option) : el("p", {}, "No player of that name. Try the surname."));
    list.hidden = !input.value.trim();
    input.ariaExpanded = !list.hidden;
    input.setAttribute("aria-activedescendant", `match-${active}`);
  }

  input.oninput = input.onfocus = () => {
    found = findPlayers(input.value).slice(0, MAX_MATCHES);
    active = 0;
    show();
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && found.length) choose(found[active]);
    if (step && found.length) {
      event.preventDefault();
      active = (active + step + found.length) % found.length;
      show();
    }
  };
  input.onblur = () => {
    list.hidden = true;
    input.ariaExpanded = false;
  };
  list.onmousedown = (event) => event.preventDefault(); // or the list would close before the click
  listeners.push(() => {
    input.placeholder = state.comparing ? `Compare ${state.picked[0].player} with…` : "Find a player";
  });
}
