// The reader with editing. A task is an edit that waits for the user to choose a mention, some words or a name.
const fromTemplate = id => byId(id).content.cloneNode(true);
// While a task waits, other commands would edit behind its back.
const IN_A_TASK = ["previous", "next", "nextDoubt", "previousDoubt", "filter", "escape"];
// A double click on any other button would reach whatever has taken its place.
const REPEATABLE = [...IN_A_TASK, "drawer", "undo", "redo"];

class Editor extends Reader {
  constructor(source) {
    super(source);
    const selected = command => () => this.selected?.entity ? command(this.selected) : this.say("Select a mention first.", true);
    const plain = action => selected(({ index }) => this.edit({ action, mention: index }));
    Object.assign(this.keys, {
      m: "move", f: "moveAll", u: "detach", g: "merge", s: "split", b: "resize", r: "name", x: "remove", Delete: "remove",
      c: "confirm", a: "add", z: "undo", y: "redo", Z: "redo", k: "check", l: "learn", q: "nextInQueue",
      h: "head", t: "type", w: "members", o: "zero", v: "deciding",
    });
    this.doubts = new DoubtList(this);
    const escape = this.commands.escape, removeMention = plain("remove");
    Object.assign(this.commands, {
      move: selected(mention => this.chooseTarget(mention, [], { action: "move" })),
      moveAll: selected(mention => this.chooseTarget(mention, followersOf(mention), { action: "move", followers: true })),
      merge: selected(mention => this.chooseTarget(mention, mention.entity.mentions.filter(other => other !== mention), { action: "merge" })),
      detach: () => this.task?.request.action === "move" ? this.finish({}) : plain("move")(),
      split: plain("split"), confirm: plain("confirm"),
      remove: () => !this.selected?.entity && this.doc.isZero(this.selected) ? this.commands.zero() : removeMention(),
      take: button => this.task ? this.finishWith(this.doc.find(button.value))
        : this.edit({ action: "move", mention: this.selected.index, target: this.doc.find(button.value).index }),
      resize: selected(mention => this.chooseWords(mention, { action: "resize", mention: mention.index })),
      add: () => this.chooseWords(undefined, { action: "add" }),
      name: selected(mention => this.chooseLabel(mention, "name", "What is this entity called?", mention.entity.name)),
      type: selected(mention => this.chooseLabel(mention, "type", "What type of entity is this?", this.doc.typeOf(mention.entity))),
      head: selected(mention => this.chooseHead(mention)),
      members: selected(mention => this.chooseMembers(mention)),
      zero: () => this.doc.isZero(this.selected) ? this.edit({ action: "removezero", word: this.selected.first }) : this.chooseZero(),
      done: () => this.task.members ? this.finish({ members: [...this.task.members].map(entity => entity.mentions[0].index) }) : this.finishWith(this.selected),
      undo: () => this.send("undo"), redo: () => this.send("redo"),
      check: () => this.edit({ action: "check", checked: !this.doc.data.checked }),
      deciding: selected(mention => this.markDecidingWords(mention)),
      learn: () => this.learn(),
      nextInQueue: () => this.doubts.next(),
      escape: () => this.task ? this.cancel() : escape(),
    });
  }

  async start() {
    byId("tools").append(fromTemplate("editor-tools"));
    byId("help").firstElementChild.after(fromTemplate("editor-help"));
    byId("help").before(fromTemplate("editor-queue"));
    byId("output").textContent = this.source.output;
    byId("checked").onclick = event => {
      event.preventDefault();
      if (event.detail < 2) this.commands.check();
      byId("text").focus();  // or the next Space would tick again, perhaps in another document
    };
    // A button must not take away the words that are selected for it, nor a double click select any.
    document.onmousedown = event => { if (event.target.closest(event.detail > 1 ? "[data-command], #text" : "[data-command]")) event.preventDefault(); };
    await super.start();
    await this.doubts.refresh();
  }

  newPanel(doc, number) { return new EditorPanel(doc, number); }

  async open(number) {
    this.task = undefined;
    if (byId("tools").contains(document.activeElement)) byId("text").focus();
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
    for (const word of byId("text").querySelectorAll(".head, .deciding")) word.classList.remove("head", "deciding");
    if (place?.entity && place.last > place.first) this.view.wordElements[this.doc.headOf(place).first].classList.add("head");
    if (!this.task) return;
    const outlook = this.outlook(place);
    byId("help").open = false;
    this.task.outlook.textContent = outlook;
    Object.assign(byId("status"), { textContent: `${this.task.status} ${outlook}`, className: "asking" });
  }

  // What Enter would do.
  outlook(place) {
    const { moving, members, words, from } = this.task;
    if (words) return `Enter takes “${this.doc.text(words)}”.`;
    if (members) return `Members: ${[...members].map(entity => `“${entity.name}”`).join(", ") || "none"}.`;
    if (!moving || !place?.entity || place === from) return "";
    const { entity } = place, text = this.doc.text(place, 6);
    if (entity === from.entity) return `“${text}” is in its own entity.`;
    return `Enter takes “${text}”${entity.label ? `: entity ${entity.label}, ${entity.name}` : ", a single mention"}.`;
  }

  highlights() {
    const members = [...this.task?.members ?? []].flatMap(entity => entity.mentions);
    return { ...super.highlights(), moving: [...this.task?.moving ?? [], ...members] };
  }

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
    if (!place.entity) return [...this.panel.heading(place), this.panel.bareActions(place)];
    return [...this.panel.heading(place), this.panel.actions(place), this.panel.traits(place), this.panel.linkLine(place)];
  }

  begin(task, hint, ...controls) {
    task.outlook = element("p");
    task.box = element("div", { className: "task" }, element("p", {}, element("b", {}, task.status)), task.outlook, hint && element("p", {}, hint),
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
    if (dragged && !mention) return this.edit({ ...request, ...dragged });
    getSelection().removeAllRanges();
    const status = mention ? `Which words should “${this.doc.text(mention, 6)}” cover?` : "Which words are the new mention?";
    const keys = mention ? "← → move its start, and with Shift its end." : "the arrows move, and with Shift they extend.";
    this.begin({ status, request, words: dragged ?? { first: mention?.first ?? start, last: mention?.last ?? start } },
      `Click the first word and then the last, or drag over them. By keyboard, ${keys}`, commandButton("done", "Done", "Enter"));
  }

  chooseLabel(mention, action, status, value) {
    const input = element("input", { type: "text", value, maxLength: 200, ariaLabel: status, dir: "auto" });
    const types = action === "type" && [...new Set([...this.doc.data.types, ...USUAL_TYPES])].filter(Boolean).join(", ");
    this.begin({ status, request: { action, mention: mention.index }, input }, types && `Such as ${types}.`, input, commandButton("done", "Done", "Enter"));
    input.focus();
    input.select();
  }

  chooseHead(mention) {
    const status = `Which word is the head of “${this.doc.text(mention, 6)}”?`, request = { action: "head", mention: mention.index };
    this.begin({ status, request, words: this.doc.headOf(mention), within: mention }, "Click it, or go there with ← →.", commandButton("done", "Done", "Enter"));
  }

  chooseZero() {
    const first = this.selected?.entity ? this.doc.headOf(this.selected).first : this.selected?.first ?? this.view.wordAt(0.5);
    const relation = element("select", { ariaLabel: "The zero's role" },
      ...Object.entries(ZERO_ROLES).map(([value, role], number) => element("option", { value }, `its ${role} (${number + 1})`)));
    this.begin({ status: "Which word has a pronoun that is left unsaid?", request: { action: "addzero" }, words: { first, last: first }, within: this.doc.whole, relation },
      "Click the verb or noun, or go there with ← →.", element("p", {}, "The pronoun is ", relation), commandButton("done", "Done", "Enter"));
  }

  chooseMembers(mention) {
    const status = `Which entities does “${this.doc.text(mention, 6)}” stand for together?`, request = { action: "group", mention: mention.index };
    this.begin({ status, request, moving: [mention], members: new Set(mention.entity.parts) },
      "Click a mention of each, or go there with ← → and press Space. The same again takes it out.", commandButton("done", "Done", "Enter"));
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
    const { words, input, members, request, relation, within } = this.task;
    if (input) this.finish({ [request.action]: input.value });
    else if (within) this.finish({ word: words.first, relation: relation?.value });
    else if (words) this.finish(words);
    else if (!target?.entity) this.say("These words are not a mention. Choose a mention, or add one there first.", true);
    else if (members) {
      if (!members.delete(target.entity) && target.entity !== this.task.from.entity) members.add(target.entity);
      this.select(this.selected);
    } else this.finish({ target: target.index });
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
      this.doubts.refresh();
    });
  }

  show(chains, words, centre) {
    const before = this.selected && addressOf(this.selected);
    this.task = undefined;
    if (chains.steps) this.showText(chains);
    else {
      this.doc.setChains(chains);
      this.view.draw();
    }
    this.list.draw();
    this.choose(words ? this.doc.place(words) : before && this.doc.find(before), { centre: centre && Boolean(words), method: "replaceState" });
  }

  // A zero has come or gone, which changes the numbers of the words.
  showText(data) {
    const { scrollTop } = byId("text"), { labels } = this.doc;
    Object.assign(this.doc, new EditedDoc(data), { labels }).setChains(data);
    this.view = new TextView(this.doc);
    byId("text").scrollTop = scrollTop;
  }

  async reload() { this.show(await ask(`documents/${this.number}`)); }

  markDecidingWords(mention) {
    return this.busy(async () => {
      this.say("Hiding one word after another …");
      const { doc } = this, { words } = await ask(`documents/${this.number}/words/${mention.index}`, { revision: doc.data.revision });
      if (mention !== this.selected) return;
      for (const word of words) this.view.wordElements[word].classList.add("deciding");
      const listed = words.map(word => `“${doc.words[word]}”`).join(", ");
      this.say(listed ? `The model's choice rests most on ${listed}.` : "No single word nearby sways the model's choice.");
    });
  }

  learn() {
    return this.busy(async () => {
      this.say("Learning from the checked documents …");
      const { message } = await ask("learn", { method: "POST" });
      await this.reload();
      this.doubts.visited.clear();
      await this.doubts.refresh();
      this.choose(undefined);
      byId("help").open = false;
      byId("details").replaceChildren(element("p", { className: "reason" }, message));
      this.say(byId("queue").hidden ? "Learned. No links are left to check." : "Learned. Press q for the most doubtful link.");
    });
  }

  pick(place, target) {
    if (this.task?.moving) this.finishWith(place);
    else if (!this.task?.input) {
      this.task = undefined;
      super.pick(place, target);
    }
  }

  onClick(event) {
    const command = event.target.closest("[data-command]")?.dataset.command;
    if (this.waiting || (event.detail > 1 && (command ? !REPEATABLE.includes(command) : this.task?.words))) return event.preventDefault();
    if (this.task?.input && event.target.closest("#text")) return this.task.input.focus();
    const bare = event.target.matches("[data-word]:not(.mention *)") && getSelection().isCollapsed && Number(event.target.dataset.word);
    if (bare !== false && !this.task) return this.choose({ first: bare, last: bare }, { centre: false });
    if (bare !== false && this.task.moving) return this.finishWith(undefined);
    if (!this.task?.words || !event.target.closest("#text")) return super.onClick(event);
    const dragged = this.draggedWords(), word = Number(event.target.dataset.word), { anchor } = this.task;
    if (dragged && !this.task.within) return this.finish(dragged);
    if (Number.isNaN(word)) return undefined;
    if (this.task.within) return this.finish({ word, relation: this.task.relation?.value });
    if (anchor !== undefined) return this.finish({ first: Math.min(anchor, word), last: Math.max(anchor, word) });
    Object.assign(this.task, { anchor: word, words: { first: word, last: word }, status: "Now click the last word." });
    return this.select(this.selected);
  }

  arrow(direction, event) {
    if (!this.task?.words) return super.arrow(direction);
    let { first, last } = this.task.words;
    const limits = this.task.within ?? this.doc.whole, within = word => Math.max(limits.first, Math.min(word, limits.last));
    if (event.shiftKey && !this.task.within) first = Math.min(first, last = within(last + direction));
    else if (this.task.request.action !== "resize") first = last = within(first + direction);
    else last = Math.max(last, first = within(first + direction));
    this.task.words = { first, last };
    this.select(this.selected);
    return this.view.wordElements[event.shiftKey ? last : first].scrollIntoView({ block: "nearest" });
  }

  commandFor(event) {
    if (event.ctrlKey || event.metaKey) return "zZy".includes(event.key) ? this.keys[event.key] : undefined;
    const command = this.keys[event.key];
    return !this.task || IN_A_TASK.includes(command) || this.task.box.querySelector(`[data-command="${command}"]`) ? command : undefined;
  }

  // Letters belong to the open prompt, wherever the focus has gone and however early they were typed.
  typeInto(input, { key }) {
    input.focus();
    if (key === "Backspace" && input.selectionStart === input.selectionEnd) input.selectionStart = Math.max(0, input.selectionStart - 1);
    if (key === "Backspace" || [...key].length === 1) input.setRangeText(key === "Backspace" ? "" : key, input.selectionStart, input.selectionEnd, "end");
  }

  onKey(event) {
    const { key, target } = event, typing = target.matches("input[type=search], input[type=text]");
    const plain = !typing && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (this.waiting) return typing || event.ctrlKey || event.metaKey || this.waiting.push(event);
    if (this.task && key === "Enter" && !event.isComposing && !target.closest("nav, button, a")) this.commands.done();
    else if (this.task?.input && key === "Escape") this.cancel();
    else if (this.task?.input && plain && !["Tab", "Enter"].includes(key)) this.typeInto(this.task.input, event);
    else if (this.task?.members && plain && key === " " && !target.closest("button")) this.finishWith(this.selected);
    else if (this.task?.relation && plain && /^[1-3]$/.test(key)) this.task.relation.selectedIndex = key - 1;
    else if (/^[1-9]$/.test(key) && plain) byId("details").querySelector(`[data-choice="${key}"]`)?.click();
    else return super.onKey(event);
    return event.preventDefault();
  }
}

function report(error) { Object.assign(byId("status"), { textContent: error.message, className: "problem" }); }
window.onunhandledrejection = event => report(event.reason);

ask("documents").then(listing => {
  const editor = new Editor({
    ...listing,
    load: async number => new EditedDoc(await ask(`documents/${number}`)),
    account: (doc, mention) => ask(`documents/${editor.number}/reasons/${mention.index}`, { revision: doc.data.revision })
      .then(reasons => accountAt(reasons, 0), error => error.stale ? undefined : [error.message, [], []]),
  });
  return editor.start();
});
