// Every page works without this. It adds live progress, local times and buttons that copy.
"use strict";

const POLL_MS = 1500;
const RETRY_MS = 5000;
const DOUBLE_CLICK_MS = 1000;

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const date = new Date(time.dateTime);
    time.title = date.toLocaleString(undefined, { dateStyle: "full", timeStyle: "short" });
    if ("local" in time.dataset) {
      time.textContent = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    }
  }
}

// While a crawl runs, ask for the same page again and take over the parts that are marked as live.
async function poll() {
  if (!document.querySelector("[data-running]")) return;
  let wait = POLL_MS;
  try {
    if (!document.hidden) await update();
  } catch {
    wait = RETRY_MS;
  }
  document.getElementById("offline").hidden = wait === POLL_MS;
  setTimeout(poll, wait);
}

async function update() {
  const reply = await fetch(location.href, { headers: { Accept: "text/html" } });
  if (reply.redirected || reply.status === 404) return location.reload(); // logged out, or deleted
  if (!reply.ok) throw new Error(reply.statusText);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  showLocalTimes(fresh);
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next) return location.reload();
    if (next.innerHTML !== part.innerHTML) replace(part, next);
  }
}

// The keyboard's place survives.
function replace(part, next) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  part.replaceChildren(...next.childNodes);
  if (!focused) return;
  const controls = [...part.querySelectorAll("a, button")];
  const same = controls.find((each) => each.tagName === focused.tagName && each.href === focused.href);
  same?.focus({ preventScroll: true });
}

function offerToCopy(block) {
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.querySelector("pre").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  block.append(button);
}

// A form may take a while, as the first search of a crawl does. A double click must not send it twice.
let sentAt = -Infinity;
addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < DOUBLE_CLICK_MS) return event.preventDefault();
  sentAt = event.timeStamp;
  document.body.classList.add("waiting");
});
addEventListener("pageshow", () => document.body.classList.remove("waiting"));

showLocalTimes(document);
if (navigator.clipboard) document.querySelectorAll(".code").forEach(offerToCopy);
if (matchMedia("(max-width: 60rem)").matches) {
  for (const aside of document.querySelectorAll("details.wide-open")) aside.open = false;
}
setTimeout(poll, POLL_MS / 3);
