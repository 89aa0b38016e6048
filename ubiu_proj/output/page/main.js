// What the user does: moving about, correcting and saving.
const documents = [...document.querySelectorAll("script.document")].map(block => new Chains(JSON.parse(block.textContent)));
let chains, view, selected, relinking, cursor, unsaved = false;
const say = message => { byId("status").textContent = message; };
const mentionById = id => chains.mentions.find(mention => mention.id === Number(id));

function select(mention) {
  selected = mention;
  view.highlight(mention);
  byId("actions").hidden = !mention;
  byId("details").replaceChildren(...(mention ? describe(chains, mention) : []));
  if (!mention) return;
  byId("help").open = false;
  if (!relinking) say(`${chains.words(mention.first, mention.last)}: entity ${chains.label(mention.entity)}${isDoubtful(mention) ? ", doubtful" : ""}`);
}

function redraw(mention = selected) {
  mention = mention && mentionById(mention.id);
  cancel();
  view.draw(mention);
  select(mention);
  byId("undo").disabled = !chains.history.length;
}

function corrected(message, mention) {
  unsaved = true;
  redraw(mention);
  say(message);
}

function cancel() {
  relinking = cursor = undefined;
  view.markWords();
  say("");
}

function show(index) {
  chains = documents[index];
  view = new View(chains);
  selected = undefined;
  document.title = `${chains.name} · UBIU`;
  redraw();
}

function step(list, direction, wanted = () => true) {
  const start = list.findIndex(mention => mention.id === selected?.id), size = list.length;
  for (let moved = 1; moved <= size; moved++) {
    const mention = list[(Math.max(start, direction < 0 ? 0 : -1) + direction * moved + size) % size];
    if (wanted(mention)) return select(mention);
  }
  say("There is none.");
}

function finishRelink(target) {
  const mention = relinking;
  if (!target || target.id === mention.id) return say("Choose another mention, or press Esc.");
  chains.relink(mention, target);
  corrected("Relinked, with the mentions that were linked to it.", mention);
}

function addMention(range) {
  const added = chains.add(Math.min(...range), Math.max(...range));
  if (typeof added === "string") return say(added);
  getSelection().removeAllRanges();
  corrected("Added. Press l to link it.", added);
}

function selectedWords() {
  const selection = getSelection();
  if (selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0), scope = range.commonAncestorContainer;
  const words = scope.querySelectorAll ? [...scope.querySelectorAll("[data-node]")] : [scope.parentElement];
  const nodes = words.filter(word => word.dataset.node && range.intersectsNode(word)).map(word => Number(word.dataset.node));
  return nodes.length ? [nodes[0], nodes.at(-1)] : undefined;
}

const commands = {
  previous: () => selected && step(view.entities.get(selected.entity), -1),
  next: () => selected && step(view.entities.get(selected.entity), 1),
  doubtful: () => step(view.visible, 1, mention => isDoubtful(mention) || mention.error),
  relink() {
    if (!selected) return;
    byId("singletons").checked = true;
    redraw();
    relinking = selected;
    byId("text").focus();
    say("Click the mention that this one refers to, or move to it and press Enter.");
  },
  unlink() {
    if (!selected) return;
    chains.unlink(selected);
    corrected("Unlinked, with the mentions that were linked to it.");
  },
  remove() {
    if (!selected) return;
    chains.remove(selected);
    corrected("Removed.");
  },
  add() {
    const words = selectedWords();
    if (words) return addMention(words);
    view.markWords(cursor = [selected?.first ?? 0, selected?.first ?? 0]);
    byId("text").focus();
    say("Move with the arrows or click a word, extend with Shift, and press Enter.");
  },
  undo() {
    if (!chains.history.length) return;
    chains.undo();
    corrected("Undone.");
  },
  save() {
    const href = URL.createObjectURL(new Blob(documents.map(own => own.toConllu()), { type: "application/octet-stream" }));
    element("a", { href, download: `${documents[0].name}.corrected.conllu` }).click();
    unsaved = false;
    say("Saved.");
  },
};
const KEYS = { p: "previous", n: "next", d: "doubtful", l: "relink", u: "unlink", x: "remove", a: "add", z: "undo", s: "save" };

function moveCursor(node, extend) {
  node = Math.max(0, Math.min(node, chains.nodes.length - 1));
  view.markWords(cursor = [extend ? cursor[0] : node, node]);
}

function arrow(event) {
  const here = view.wordElements[cursor?.[1] ?? selected?.first ?? 0];
  const direction = (event.key === "ArrowRight") === (getComputedStyle(here).direction === "ltr") ? 1 : -1;
  if (cursor) moveCursor(cursor[1] + direction, event.shiftKey);
  else step(view.visible, direction);
}

function onKey(event) {
  const modified = event.ctrlKey || event.metaKey, inList = event.target.closest("#entities li");
  if (event.target.tagName === "SELECT" || event.altKey || (modified && !"zs".includes(event.key))) return;
  if (inList && /Arrow(Up|Down)/.test(event.key)) inList[event.key === "ArrowUp" ? "previousSibling" : "nextSibling"]?.firstChild.focus();
  else if (/Arrow(Left|Right)/.test(event.key)) arrow(event);
  else if (event.key === "Escape") cursor || relinking ? cancel() : select(undefined);
  else if (event.key === "Enter" && cursor) addMention(cursor);
  else if (event.key === "Enter" && relinking) finishRelink(selected);
  else if (KEYS[event.key]) commands[KEYS[event.key]]();
  else return;
  event.preventDefault();
}

function onClick(event) {
  const mention = mentionById(event.target.closest("[data-id]")?.dataset.id), node = Number(event.target.dataset.node);
  const missed = view.missedAt.get(node);
  if (cursor) return Number.isNaN(node) || moveCursor(node, event.shiftKey);
  if (relinking) return finishRelink(mention);
  if (!getSelection().isCollapsed && event.currentTarget.id === "text") return;
  select(mention);
  if (missed) byId("details").append(element("h3", {}, quoted(chains.words(...missed.span))), keyLine(chains, "missed mention", missed.key));
}

if (documents.length) {
  documents.forEach(own => byId("documents").append(element("option", {}, own.name)));
  byId("documents").onchange = event => show(event.target.selectedIndex);
  byId("singletons").onchange = () => redraw();
  byId("text").onclick = byId("entities").onclick = onClick;
  for (const [name, command] of Object.entries(commands)) byId(name).onclick = command;
  document.onkeydown = onKey;
  window.onbeforeunload = event => { if (unsaved) event.preventDefault(); };
  show(0);
} else {
  say("There are no documents.");
}
