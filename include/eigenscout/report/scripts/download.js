// Save the players on the map as CSV, with the columns of `eigenscout export`.

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run text that starts like a formula. An apostrophe keeps it text.
  const text = new RegExp(report.formula).test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

function downloadPlayers() {
  const { model } = state;
  const cell = (player, [, field, at]) => (at === null ? player[field] : player[field]?.[at]);
  const rows = [model.columns.map(([name]) => name), ...onMap().map((player) => model.columns.map((column) => cell(player, column)))];
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" })); // the mark tells Excel it is UTF-8
  el("a", { href, download: `${model.name}-${report.asOf}.csv` }).click();
}
