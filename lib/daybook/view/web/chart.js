// Whether the memory pays off: four counts a week, as a table whose cells are bars.

import { el } from "./dom.js";
import { compact, dayInYear, dayName, number } from "./format.js";
import { memory } from "./memory.js";

const SERIES = {
  learned: "Lessons learned",
  repeated: "Said again after being told",
  characters: "Characters injected",
  tokens: "Tokens spent",
};

function barCell(week, name, most) {
  const count = week[name];
  if (count === null) return el("td.uncounted", { title: "Not counted" }, "–");
  const bar = el("span.column");
  bar.style.setProperty("--share", count / most);
  const title = `Week of ${dayName(week.monday)}: ${number(count)}`;
  return el("td", { title }, el("span", compact(count)), bar);
}

function seriesRow(name) {
  const { weeks } = memory;
  // The two counts of lessons share a scale, so that they can be compared.
  const beside = name === "repeated" ? "learned" : name;
  const most = Math.max(1, ...weeks.flatMap((week) => [week[name], week[beside]]));
  const cells = weeks.map((week) => barCell(week, name, most));
  return el(`tr.${name}`, el("th", { scope: "row" }, SERIES[name]), cells);
}

export function weeklyChart() {
  const { weeks } = memory;
  if (!weeks.length) return null;
  const isCounted = (name) => weeks.some((week) => week[name] !== null);
  const names = Object.keys(SERIES).filter(isCounted);
  const column = (week) => el("th", { scope: "col" }, dayInYear(week.monday));
  const hasGaps = names.some((name) => weeks.some((week) => week[name] === null));
  const remarks = [
    isCounted("repeated") && "“Said again” needs your words, as a model found them.",
    isCounted("tokens") && "Tokens are those of daybook’s own calls, most of them estimated.",
    hasGaps && "A dash is a week from before the count began.",
  ];
  return el(
    "figure.card.chart",
    el(
      "table",
      { "aria-label": "Week by week" },
      el("thead", el("tr", el("th", { scope: "col" }, "Week of"), weeks.map(column))),
      el("tbody", names.map(seriesRow)),
    ),
    el("figcaption", remarks.filter(Boolean).join(" ")),
  );
}
