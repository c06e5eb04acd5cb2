// Build elements and format figures. Text only ever becomes text nodes, so no name can be read as markup.

const byId = (id) => document.getElementById(id);

/** el("td.figure", {title: "..."}, "text", child). Keys that start with -- set CSS variables. */
function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else element[key] = value;
  }
  fill(element, ...children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

const swatch = (colour) => el("i.dot", { "--colour": colour });

function figure(value, decimals = 0) {
  if (value == null) return "–";
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay: "negative" };
  return value.toLocaleString("en", digits).replace("-", "−");
}

const signed = (value, decimals) => figure(value, decimals).replace(/^(?=\d)/, "+");

/** A marker with its interval. `place` turns a value into a percentage of the track's length. */
function track(side, place, value, margin) {
  const share = (at) => `${Math.max(0, Math.min(100, place(at)))}%`;
  const ends = { "--from": share(value - margin), "--to": share(value + margin), "--at": share(value) };
  return el(`div.track.${side}`, ends, el("i.range"), el("i.marker"));
}

const scoreFigure = (score, axis) => figure(score, axis.decimals);

function shortDate(iso) {
  return new Date(iso).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
}

function drawChart(container, spec, renderer = "svg") {
  // `ast` interprets Vega's expressions, which the Content-Security-Policy would not let it compile.
  const options = { mode: "vega", renderer, ast: true, actions: false, defaultStyle: false, tooltip: false, hover: false };
  return vegaEmbed(container, spec, options).then(({ view }) => view);
}
