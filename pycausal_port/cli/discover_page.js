// Text only ever enters the document through textContent, which cannot make markup of it.
const MOST_ZOOM = 12;

function makeZoomable(section, frame, picture) {
  const natural = picture.viewBox.baseVal;
  let zoom = 1;
  function zoomTo(wanted, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
    const tallest = parseFloat(getComputedStyle(frame).maxHeight) - 2;
    const fitted = Math.min(frame.offsetWidth, tallest * natural.width / natural.height, 2.2 * natural.width);
    const before = picture.getBoundingClientRect(), outer = frame.getBoundingClientRect();
    const across = (outer.left + x - before.left) / before.width, down = (outer.top + y - before.top) / before.height;
    zoom = Math.min(Math.max(wanted, 1), MOST_ZOOM);
    picture.style.maxWidth = zoom > 1 ? "none" : "";
    picture.style.width = `${fitted * zoom}px`;
    const after = picture.getBoundingClientRect();
    frame.scrollTo(across * after.width - x, down * after.height - y);
  }
  for (const button of section.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoomTo(zoom * button.dataset.zoom));
  }
  frame.addEventListener("wheel", event => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const outer = frame.getBoundingClientRect();
    zoomTo(zoom * (event.deltaY < 0 ? 1.15 : 1 / 1.15), event.clientX - outer.left, event.clientY - outer.top);
  }, {passive: false});
  frame.addEventListener("mousemove", event => {
    if (event.buttons === 1) frame.scrollBy(-event.movementX, -event.movementY);
  });
  addEventListener("resize", () => zoomTo(zoom));
  zoomTo(1);
}

function makeChoosable(section, picture) {
  const evidence = section.querySelector(".evidence");
  function choose(pair) {
    const parts = [...section.querySelectorAll("[data-pair]")];
    for (const part of parts) part.classList.toggle("chosen", part.dataset.pair === pair);
    const rows = parts.filter(part => part.dataset.pair === pair && part.dataset.evidence);
    evidence.textContent = rows.map(row => row.dataset.evidence).join("\n");
  }
  for (const edge of picture.querySelectorAll('g[id^="edge-"]')) {
    edge.dataset.pair = edge.id.split("-").slice(1, 3).sort((a, b) => a - b).join("-");
    // A thin line is hard to hit, so each gets a wide, unseen twin.
    const reach = edge.querySelector("path").cloneNode();
    reach.removeAttribute("style");
    reach.classList.add("reach");
    edge.prepend(reach);
    edge.addEventListener("click", () => choose(edge.dataset.pair));
  }
  for (const row of section.querySelectorAll("tr[data-pair]")) {
    row.querySelector("button").addEventListener("click", () => {
      choose(row.dataset.pair);
      section.querySelector(".picture").scrollIntoView({block: "nearest"});
    });
  }
}

for (const section of document.querySelectorAll("section")) {
  const frame = section.querySelector(".window"), picture = frame?.querySelector("svg");
  if (!picture) continue;
  makeZoomable(section, frame, picture);
  makeChoosable(section, picture);
}
