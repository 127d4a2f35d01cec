// Draw each chart from the figure that the page carries.

// Labels are laid out for a wide screen. Where two still collide, the earlier one stays.
function hideCollidingLabels(chart) {
  const frame = chart.getBoundingClientRect();
  const kept = [];
  for (const label of chart.querySelectorAll(".textpoint")) {
    const box = label.getBoundingClientRect();
    const overflows = box.left < frame.left || box.right > frame.right;
    const collides = overflows || kept.some(
      (other) =>
        box.left < other.right && other.left < box.right &&
        box.top < other.bottom - 3 && other.top < box.bottom - 3,
    );
    label.style.visibility = collides ? "hidden" : "";
    if (!collides) kept.push(box);
  }
}

for (const chart of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(chart.dataset.figure);
  Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true }).then(() => {
    hideCollidingLabels(chart);
    chart.on("plotly_afterplot", () => hideCollidingLabels(chart));
    chart.classList.add("drawn");
  });
}
