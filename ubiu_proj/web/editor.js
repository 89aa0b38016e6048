// The reader with editing. A task is an edit that waits for the user to choose a mention, some words or a name.
const token = new URLSearchParams(location.search).get("token");
const fromTemplate = id => byId(id).content.cloneNode(true);

async function ask(path, { revision = "", method = "GET", body } = {}) {
  const response = await fetch(`${path}?${new URLSearchParams({ token, revision })}`, { method, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The editor does not answer, so this was not saved. Start “ubiu edit” again and open the address that it prints.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { stale: response.status === 409 });
  return response.json();
}

class Editor extends Reader {
  constructor(source) {
    super(source);
    const selected = command => () => this.selected?.entity ? command(this.selected) : this.say("Select a mention first.", true);
    const plain = action => selected(({ index }) => this.edit({ action, mention: index }));
    Object.assign(this.keys, {
      m: "move", f: "moveAll", u: "detach", g: "merge", s: "split", b: "resize", r: "name", x: "remove", Delete: "remove",
      c: "confirm", a: "add", z: "undo", y: "redo", Z: "redo", k: "check", l: "learn", q: "nextInQueue",
    });
    const escape = this.commands.escape;
    Object.assign(this.commands, {
      move: selected(mention => this.chooseTarget(mention, [], { action: "move" })),
      moveAll: selected(mention => this.chooseTarget(mention, followersOf(mention), { action: "move", followers: true })),
      merge: selected(mention => this.chooseTarget(mention, mention.entity.mentions.filter(other => other !== mention), { action: "merge" })),
      detach: () => this.task?.request.action === "move" ? this.finish({}) : plain("move")(),
      split: plain("split"), remove: plain("remove"), confirm: plain("confirm"),
      take: button => this.task ? this.finishWith(this.doc.find(button.value))
        : this.edit({ action: "move", mention: this.selected.index, target: this.doc.find(button.value).index }),
      resize: selected(mention => this.chooseWords(mention, { action: "resize", mention: mention.index })),
      add: () => this.chooseWords(undefined, { action: "add" }),
      name: selected(mention => this.chooseName(mention)),
      done: () => this.finishWith(this.selected),
      undo: () => this.send("undo"), redo: () => this.send("redo"),
      check: () => this.edit({ action: "check", checked: !this.doc.data.checked }),
      learn: () => this.learn(),
      nextInQueue: () => byId("queue").querySelector("li:not(.done) a")?.click(),
      escape: () => this.task ? this.cancel() : escape(),
    });
  }

  async start() {
    byId("tools").append(fromTemplate("editor-tools"));
    byId("help").firstElementChild.after(fromTemplate("editor-help"));
    byId("help").before(fromTemplate("editor-queue"));
    byId("output").textContent = this.source.output;
    byId("checked").onclick = event => { event.preventDefault(); this.commands.check(); };
    // A button must not take away the words that are selected for it.
    document.onmousedown = event => { if (event.target.closest("[data-command]")) event.preventDefault(); };
    await super.start();
  }

  newPanel(doc, number) { return new EditorPanel(doc, number); }

  async open(number) {
    this.task = undefined;
    return super.open(number);
  }

  select(place) {
    super.select(place);
    const { undo, redo, checked } = this.doc.data, { names } = this.source;
    for (const [id, message] of Object.entries({ undo, redo })) Object.assign(byId(id), { disabled: !message, title: message ?? "" });
    byId("checked").checked = this.source.checked[this.number] = checked;
    names.forEach((name, number) => { byId("documents").options[number].text = `${this.source.checked[number] ? "✓ " : ""}${name}`; });
    byId("text").classList.toggle("singles", byId("singletons").checked || Boolean(this.task?.moving));
    byId("text").classList.toggle("picking", Boolean(this.task?.words));
    if (!this.task) return;
    byId("help").open = false;
    Object.assign(byId("status"), { textContent: this.task.status, className: "asking" });
  }

  highlights() { return { ...super.highlights(), moving: this.task?.moving ?? [] }; }

  bareWords() { return this.task?.words ?? super.bareWords(); }

  // While a task waits, the panel stays with the mention that it is about.
  describe(place) {
    if (this.task && this.task === this.described) return undefined;
    this.described = this.task;
    if (this.task && !this.task.moving) return byId("details").replaceChildren(this.task.box);
    return super.describe(place);
  }

  overview(place) {
    if (this.task) return [this.task.box];
    if (!place.entity) return [...this.panel.heading(place), commandButton("add", "Add a mention…", "a")];
    return [...this.panel.heading(place), this.panel.actions(place), this.panel.linkLine(place)];
  }

  begin(task, hint, ...controls) {
    task.box = element("div", { className: "task" }, element("p", {}, element("b", {}, task.status)), hint && element("p", {}, hint),
      ...controls, commandButton("escape", "Cancel", "Esc"));
    this.task = { ...task, from: this.selected };
    this.select(this.selected);
    byId("text").focus();
  }

  cancel() {
    const { from } = this.task;
    this.task = undefined;
    this.choose(from, { centre: from !== this.selected, method: "replaceState" });
    byId("text").focus();
  }

  chooseTarget(mention, others, request) {
    const merging = request.action === "merge", words = `“${this.doc.text(mention, 6)}”`;
    const status = merging ? `Merge “${mention.entity.name}” (${counted(others.length + 1, "mention")}) with which entity?`
      : `Move ${words}${others.length ? ` and ${counted(others.length, "follower")}` : " alone"} to which entity?`;
    this.begin({ status, request: { ...request, mention: mention.index }, moving: [mention, ...others] },
      "Click one of its mentions, or its name in the list. Or go there with ← → or /, and press Enter.",
      !merging && commandButton("detach", "A new entity", "u"));
  }

  chooseWords(mention, request) {
    const dragged = this.draggedWords(), start = this.selected?.first ?? this.view.wordAt(0.5);
    if (dragged) return this.edit({ ...request, ...dragged });
    const status = mention ? `Which words should “${this.doc.text(mention, 6)}” cover?` : "Which words are the new mention?";
    const keys = mention ? "← → move its start, and with Shift its end." : "the arrows move, and with Shift they extend.";
    this.begin({ status, request, words: { first: mention?.first ?? start, last: mention?.last ?? start } },
      `Click the first word and then the last, or drag over them. By keyboard, ${keys}`, commandButton("done", "Done", "Enter"));
  }

  chooseName(mention) {
    const input = element("input", { type: "text", value: mention.entity.name, maxLength: 200, ariaLabel: "Name", dir: "auto" });
    this.begin({ status: "What is this entity called?", request: { action: "name", mention: mention.index }, input }, "", input, commandButton("done", "Done", "Enter"));
    input.focus();
    input.select();
  }

  draggedWords() {
    const selection = getSelection();
    if (selection.isCollapsed) return undefined;
    const range = selection.getRangeAt(0), scope = range.commonAncestorContainer;
    const covered = word => {
      const touches = (node, offset, edge) => word.contains(node) && offset === edge;
      return range.intersectsNode(word) && !touches(range.endContainer, range.endOffset, 0) && !touches(range.startContainer, range.startOffset, word.textContent.length);
    };
    const inside = scope.querySelectorAll?.("[data-word]") ?? [];
    const words = [...(inside.length ? inside : [scope, scope.parentElement].filter(node => node.dataset?.word))].filter(covered);
    return words.length ? { first: Number(words[0].dataset.word), last: Number(words.at(-1).dataset.word) } : undefined;
  }

  finishWith(target) {
    const { words, input } = this.task;
    if (words || input) this.finish(words ?? { name: input.value });
    else if (target?.entity) this.finish({ target: target.index });
    else this.say("These words are not a mention. Choose a mention, or add one there first.", true);
  }

  finish(answer) {
    const { request } = this.task;
    this.cancel();
    this.edit({ ...request, ...answer });
  }

  edit(request) { return this.send("edits", request); }

  // Until the answer has come, keys wait: they would name mentions by numbers that are about to change.
  async busy(work) {
    if (this.waiting) return;
    this.waiting = [];
    document.body.classList.add("busy");
    try {
      await work();
    } catch (error) {
      if (error.stale) await this.reload();
      this.say(error.message, true);
      this.waiting = [];
    }
    const typed = this.waiting;
    this.waiting = undefined;
    document.body.classList.remove("busy");
    typed.forEach(event => this.onKey(event));
  }

  send(what, body) {
    return this.busy(async () => {
      const { doc } = this, answer = await ask(`documents/${this.number}/${what}`, { revision: doc.data.revision, method: "POST", body });
      if (doc !== this.doc) return;
      getSelection().removeAllRanges();
      this.show(answer.chains, answer.words, !body);
      this.say(`${answer.message} Saved.`);
    });
  }

  show(chains, words, centre) {
    const before = this.selected && addressOf(this.selected);
    this.task = undefined;
    this.doc.setChains(chains);
    this.view.draw();
    this.list.draw();
    this.choose(words ? this.doc.place(words) : before && this.doc.find(before), { centre: centre && Boolean(words), method: "replaceState" });
  }

  async reload() { this.show(await ask(`documents/${this.number}`)); }

  learn() {
    return this.busy(async () => {
      this.say("Learning from the checked documents …");
      const { message, doubts } = await ask("learn", { method: "POST" });
      await this.reload();
      byId("queue").lastChild.replaceChildren(...doubts.map(doubt => this.queued(doubt)));
      Object.assign(byId("queue"), { hidden: !doubts.length, open: true });
      this.choose(undefined);
      byId("help").open = false;
      byId("details").replaceChildren(element("p", { className: "reason" }, message));
      this.say(doubts.length ? "Learned. Press q for the most doubtful link." : "Learned. No links are left to check.");
    });
  }

  queued({ document: number, words: [first, last], text, confidence }) {
    const address = addressOf({ first, last }), link = element("a", { href: `#${number + 1}/${address}` }, quoted(text));
    const row = element("li", {}, element("b", {}, shownPercent(confidence)), element("span", {}, link, " ", element("small", {}, this.source.names[number])));
    link.onclick = event => {
      event.preventDefault();
      row.className = "done";
      this.busy(() => this.go(number, address));
    };
    return row;
  }

  pick(place, target) {
    if (this.task?.moving) this.finishWith(place);
    else {
      this.task = undefined;
      super.pick(place, target);
    }
  }

  onClick(event) {
    if (this.waiting) return event.preventDefault();
    const bare = event.target.matches("[data-word]:not(.mention *)") && getSelection().isCollapsed && Number(event.target.dataset.word);
    if (bare !== false && !this.task) return this.choose({ first: bare, last: bare }, { centre: false });
    if (bare !== false && this.task.moving) return this.finishWith(undefined);
    if (!this.task?.words || !event.target.closest("#text")) return super.onClick(event);
    const dragged = this.draggedWords(), word = Number(event.target.dataset.word), { anchor } = this.task;
    if (dragged) return this.finish(dragged);
    if (Number.isNaN(word)) return undefined;
    if (anchor !== undefined) return this.finish({ first: Math.min(anchor, word), last: Math.max(anchor, word) });
    Object.assign(this.task, { anchor: word, words: { first: word, last: word }, status: "Now click the last word, or the same word again." });
    return this.select(this.selected);
  }

  arrow(direction, event) {
    if (!this.task?.words) return super.arrow(direction);
    let { first, last } = this.task.words;
    const within = word => Math.max(0, Math.min(word, this.doc.words.length - 1));
    if (event.shiftKey) first = Math.min(first, last = within(last + direction));
    else if (this.task.request.action === "add") first = last = within(first + direction);
    else last = Math.max(last, first = within(first + direction));
    this.view.point(this.task.words = { first, last });
    return this.view.wordElements[event.shiftKey ? last : first].scrollIntoView({ block: "nearest" });
  }

  commandFor(event) {
    if (event.ctrlKey || event.metaKey) return "zZy".includes(event.key) ? this.keys[event.key] : undefined;
    return this.keys[event.key];
  }

  onKey(event) {
    const { key, target } = event, typing = target.matches("input[type=search], input[type=text]");
    if (this.waiting) return typing || event.ctrlKey || event.metaKey || this.waiting.push(event);
    if (this.task && key === "Enter" && !event.isComposing && !target.closest("nav, button, a")) this.commands.done();
    else if (this.task?.input && key === "Escape") this.cancel();
    else if (/^[1-9]$/.test(key) && !typing && !event.ctrlKey && !event.metaKey && !event.altKey) byId("details").querySelector(`[data-choice="${key}"]`)?.click();
    else return super.onKey(event);
    return event.preventDefault();
  }
}

function report(error) { Object.assign(byId("status"), { textContent: error.message, className: "problem" }); }
window.onunhandledrejection = event => report(event.reason);

ask("documents").then(listing => {
  const editor = new Editor({
    ...listing,
    load: async number => new Doc(await ask(`documents/${number}`)),
    account: (doc, mention) => ask(`documents/${editor.number}/reasons/${mention.index}`, { revision: doc.data.revision })
      .then(reasons => accountAt(reasons, 0), error => error.stale ? undefined : [error.message, [], []]),
  });
  return editor.start();
});
