// What both pages need: asking the server, and noticing that it has gone or that a file has changed.
"use strict";

const POLL_MS = 150;
const PATIENCE_MS = 2000;

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Resolves to the answer, or to an object with `error`.
async function ask(request) {
  try {
    const response = await fetch("ask", { method: "POST", body: JSON.stringify(request) });
    if (response.status === 413) return { error: "That is too long to save." };
    return await response.json();
  } catch {
    byId("lost").hidden = false;
    return { error: "labcheck did not answer, so that was not saved.", isLost: true };
  }
}

// Calls `seen` with the server's stamp, over and over.
async function follow(seen) {
  let stamp;
  try {
    stamp = await (await fetch("stamp", { signal: AbortSignal.timeout(PATIENCE_MS) })).json();
  } catch {
    stamp = null;
  }
  const isBack = stamp !== null && !byId("lost").hidden;
  byId("lost").hidden = stamp !== null;
  if (stamp !== null) seen(stamp, isBack);
  setTimeout(follow, POLL_MS, seen);
}

// Tasks run one at a time, in the order in which they were asked for.
let queue = Promise.resolve();
let waiting = 0;
function inTurn(task) {
  waiting += 1;
  document.body.dataset.busy = "";
  queue = queue.then(task).catch(reportError).then(() => {
    waiting -= 1;
    if (!waiting) delete document.body.dataset.busy;
  });
}

// A table or formula is a stop for the Tab key only while it is too wide, and so has to be scrolled.
new ResizeObserver(() => {
  for (const own of all(".scroll, math[display=block]")) {
    if (own.scrollWidth > own.clientWidth) own.setAttribute("tabindex", 0);
    else own.removeAttribute("tabindex");
  }
}).observe(document.body);

function warnBeforeLeaving(hasUnsaved) {
  addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
}
