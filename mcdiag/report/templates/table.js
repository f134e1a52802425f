"use strict";
// Only one page of rows is ever in the document, so that thousands of scalars stay quick.
const byId = (id) => document.getElementById(id);
const { rows, page } = JSON.parse(byId("table-data").textContent);
const headings = [...document.querySelectorAll("#scalars th")];
const findings = headings.length - 1;
const sourceOrder = headings.length;
let sorted = rows;
let first = 0;

function sortKey(row, column) {
  if (column === 0) return row[sourceOrder];
  if (column === findings) return row[column] || NaN;
  return parseFloat(row[column].replace("inf", "Infinity"));
}

function sortBy(column) {
  const heading = headings[column];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = rows.map((row) => [sortKey(row, column), row]);
  // Undefined values go last, either way.
  keyed.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || sign * ((a > b) - (a < b)));
  sorted = keyed.map(([, row]) => row);
  show(0);
}

function show(from) {
  const wanted = byId("search").value.trim().toLowerCase();
  const matches = sorted.filter((row) =>
    [row[0], row[findings]].some((text) => text.toLowerCase().includes(wanted)),
  );
  const body = document.querySelector("#scalars tbody");
  const last = Math.min(from + page, matches.length);
  first = from;
  body.replaceChildren();
  for (const row of matches.slice(first, last)) {
    const line = body.insertRow();
    for (const text of row.slice(0, sourceOrder)) line.insertCell().textContent = text;
  }
  const [a, b, all] = [first + 1, last, matches.length].map((n) => n.toLocaleString("en"));
  byId("position").textContent = matches.length ? `${a}–${b} of ${all}` : "Nothing matches";
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === matches.length;
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
byId("search").addEventListener("input", () => show(0));
byId("previous").addEventListener("click", () => show(first - page));
byId("next").addEventListener("click", () => show(first + page));
document.querySelector(".controls").hidden = false;
document.querySelector(".pages").hidden = rows.length <= page;
show(0);
