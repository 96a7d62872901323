// Whatever comes from the server goes into textContent, and never into markup.
"use strict";

const POINTS = 60;
const history = { rate: [], lag: [] };
const element = (id) => document.getElementById(id);
const number = (value) => (value === undefined ? "" : Math.round(value).toLocaleString("en"));
let previous;

function plot(name, value) {
  const values = history[name];
  values.push(value);
  values.splice(0, values.length - POINTS);
  const top = Math.max(1, ...values);
  const x = (index) => 600 - ((values.length - 1 - index) * 600) / (POINTS - 1);
  element(name).querySelector("polyline").setAttribute("points", values.map((each, index) => `${x(index)},${135 - (110 * each) / top}`).join(" "));
  element(name).querySelector("text").textContent = `peak ${number(Math.max(...values))} in the last minute`;
  element(`${name}-now`).textContent = number(value);
}

function fill(id, rows) {
  element(id).replaceChildren();
  for (const cells of rows) {
    const row = element(id).insertRow();
    cells.forEach((text) => (row.insertCell().textContent = text));
  }
}

function setState(style, text) {
  document.documentElement.className = style;
  element("state").textContent = text;
  document.title = `${text} · Tallystick`;
}

function show(now) {
  const elsewhere = now.nodes.filter((node) => node.alarms > 0).map((node) => node.number);
  const alarmed = now.alarms > 0 || elsewhere.length > 0;
  setState(...(alarmed ? ["alarmed", "ALARM"] : now.ready ? ["healthy", "Healthy"] : ["", "Not ready"]));
  element("alarm").hidden = !alarmed;
  element("cause").textContent = alarmed ? now.lastAlarm || `See node ${elsewhere.join(" and ")}.` : "";
  element("cluster").hidden = now.nodes.length === 0;
  element("node").textContent = now.nodes.length ? `node ${now.node}` : "single server";
  const leader = (shard) => (!now.nodes.length ? "this server" : shard.leader < 0 ? "none" : `node ${shard.leader}`);
  fill("shards", now.shards.map((shard) => [shard.number, shard.role.replace("_", " "), leader(shard), number(shard.requests), number(shard.deferred), number(shard.lsn)]));
  fill("nodes", now.nodes.map((node) => [node.number, node.address, node.up ? "up" : "down", node.alarms]));

  const at = performance.now();
  if (previous) {
    // A shard's count begins again when it restarts or moves.
    const more = now.shards.map((shard, index) => Math.max(0, shard.requests - previous.shards[index]?.requests) || 0);
    plot("rate", (1000 * more.reduce((sum, each) => sum + each, 0)) / (at - previous.at));
  }
  plot("lag", Math.max(0, ...now.shards.map((shard) => shard.lagMillis ?? 0)));
  previous = { shards: now.shards, at };
}

async function poll() {
  try {
    show(await (await fetch("console.json", { signal: AbortSignal.timeout(5000) })).json());
  } catch {
    // An alarm stays on the screen when the server goes.
    if (element("alarm").hidden) setState("", "No answer");
  }
  setTimeout(poll, 1000);
}

poll();
