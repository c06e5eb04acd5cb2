// Find a player by name, whatever the filters or the model. scouting/names.py has ranked each player's keys.

const MAX_MATCHES = 8;
const UNFINISHED = 1000; // worse than any fit

function wordsOf(text) {
  const [surname, ...given] = text.split(",");
  const letters = [...`${given.join(" ")} ${surname}`.normalize("NFKC").toLowerCase()];
  return letters.map((letter) => report.letters[letter] ?? letter).join("").split(/\s+/).filter(Boolean);
}

/** The best fit among the keys that match, or Infinity. The page also matches a name that is still being typed. */
function closeness(typed, { whole, words }) {
  const exact = [typed.join(""), `${typed[0][0]} ${typed.at(-1)}`].filter((key) => Object.hasOwn(whole, key));
  const begun = words.filter(([own]) => typed.every((word) => own.some((part) => part.startsWith(word))));
  const fits = begun.map(([own, fit]) => (typed.every((word) => own.includes(word)) ? fit : fit + UNFINISHED));
  return Math.min(...exact.map((key) => whole[key]), ...fits);
}

function findPlayers(query) {
  const typed = wordsOf(query);
  const sample = (player) => (player.sample ?? 0) + (player.sample_elsewhere ?? 0);
  const rows = state.comparing ? state.model.players : everyone.filter((player) => player.is_main !== false);
  return (typed.length ? rows : [])
    .map((player) => ({ player, fit: player.player_id === query.trim() ? -1 : closeness(typed, player.keys) }))
    .filter(({ fit }) => fit < Infinity)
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
