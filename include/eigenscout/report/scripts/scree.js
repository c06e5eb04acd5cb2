// Each model's scree plot, drawn when the model is first opened.

async function drawScree() {
  const { model } = state;
  const container = document.querySelector(`[data-model="${report.models.indexOf(model)}"] .scree`);
  if (container.hasChildNodes()) return;
  const { padding } = report.charts.scree;
  const width = Math.max(container.clientWidth - padding.left - padding.right, 240);
  const view = await drawChart(container, { ...report.charts.scree, width });
  await view.signal("summary", model.summary).data("components", model.components).runAsync();
}
