// Draws each [data-chart] from its JSON, and keeps it fresh while the page says that the run is live.
function shapesOf(chart) {
  const across = { xref: "paper", x0: 0, x1: 1 };
  const shapes = chart.marks.map(([at, text]) => ({
    type: "line", x0: at, x1: at, yref: "paper", y0: 0, y1: 1,
    // "stable" can come a second after another mark, so its label goes at the other end.
    ...(text === "stable" ? {
      line: { color: "#198754", width: 1.5 },
      label: { text, textposition: "end", textangle: 0, xanchor: "left", yanchor: "top" },
    } : {
      line: { color: "#868e96", width: 1, dash: "dot" },
      label: { text, textposition: "start", textangle: 0, xanchor: text === "abort" ? "right" : "left", yanchor: "bottom" },
    }),
  }));
  if (chart.baseline !== null) {
    shapes.push(
      {
        type: "rect", ...across, y0: chart.baseline - chart.band, y1: chart.baseline + chart.band,
        fillcolor: "rgba(25, 135, 84, 0.15)", line: { width: 0 }, layer: "below",
        label: { text: "baseline band", textposition: "top left", yanchor: "bottom" },
      },
      {
        type: "line", ...across, y0: chart.abort_line, y1: chart.abort_line,
        line: { color: "#dc3545", width: 1.5, dash: "dash" },
        label: { text: "abort threshold", textposition: "start", yanchor: "top" },
      },
    );
  }
  return shapes;
}

async function draw(element) {
  const chart = await (await fetch(element.dataset.chart)).json();
  const style = getComputedStyle(document.body);
  const gridcolor = style.getPropertyValue("--bs-border-color");
  const top = Math.max(...chart.values, (chart.baseline ?? 0) + (chart.band ?? 0), 1e-9) * 1.12;
  const simulated = chart.provenance === "simulated";
  const trace = { x: chart.times, y: chart.values, mode: "lines+markers", marker: { size: 3 }, line: { color: simulated ? "#8a5cd6" : "#2f7ed8" } };
  const layout = {
    margin: { t: 10, r: 10, b: 55, l: 60 },
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: style.color, family: style.fontFamily },
    xaxis: { type: "date", gridcolor, title: { text: chart.time_zone } },
    yaxis: { range: [0, top], gridcolor, title: { text: `Throughput (${chart.provenance})` } },
    shapes: shapesOf(chart),
  };
  await Plotly.react(element, [trace], layout, { responsive: true, displayModeBar: false });
}

async function keepDrawn(element) {
  const isLive = document.querySelector("[data-live]");
  await draw(element).catch(() => document.body.classList.add("is-stale"));
  if (isLive) setTimeout(keepDrawn, 1500, element);
}

document.querySelectorAll("[data-chart]").forEach(keepDrawn);
