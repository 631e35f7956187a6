// Draws a fabric's capacity as steps. Where it is unknown there is no line, and the time is shaded.
const element = document.querySelector("[data-capacity-chart]");
const chart = JSON.parse(element.nextElementSibling.textContent);
const style = getComputedStyle(document.body);
const gridcolor = style.getPropertyValue("--bs-border-color");
// Plotly reads tags in a label, and a cause holds users' names.
const asText = (text) => text.slice(0, 120).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

const line = { x: [], y: [] };
const unknown = [];
chart.times.slice(1).forEach((until, index) => {
  const [since, share] = [chart.times[index], chart.shares[index]];
  line.x.push(since, until);
  line.y.push(share, share);
  if (share === null) {
    unknown.push({ type: "rect", x0: since, x1: until, yref: "paper", y0: 0, y1: 1, fillcolor: "rgba(134, 142, 150, 0.3)", line: { width: 0 } });
  }
});
if (unknown.length) Object.assign(unknown[0], { name: "Unknown", showlegend: true });

const colour = "#2f7ed8";
const traces = [
  { ...line, name: "Capacity left (modelled)", mode: "lines", line: { color: colour }, hoverinfo: "skip" },
  { x: chart.times, y: chart.floors, name: "Floor", mode: "lines", line: { color: "#dc3545", width: 1.5, dash: "dash", shape: "hv" }, hoverinfo: "skip" },
  { x: chart.times, y: chart.shares, text: chart.causes.map(asText), mode: "markers", marker: { color: colour, size: 6 }, showlegend: false, hovertemplate: "%{y:.1%}: %{text}<extra></extra>" },
];
const layout = {
  margin: { t: 10, r: 10, b: 55, l: 50 },
  paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
  font: { color: style.color, family: style.fontFamily },
  legend: { orientation: "h", y: 1, yanchor: "bottom" },
  xaxis: { type: "date", gridcolor, title: { text: chart.time_zone } },
  yaxis: { range: [0, 1.05], tickformat: ".0%", gridcolor },
  shapes: unknown,
};
Plotly.react(element, traces, layout, { responsive: true, displayModeBar: false });
