// Moving about. The address, such as #2/15-16, is the document and the selected words.
// A source has `names`, and promises `load(number)` and `account(doc, mention)`.
const CHAPTER_LINE = 0.1;  // the height of the frame, from 0 to 1, whose chapter counts as the one in view

class Reader {
  keys = {
    p: "previous", n: "next", d: "nextDoubt", D: "previousDoubt", e: "nextError", E: "previousError", "/": "filter",
    ",": "previousDocument", ".": "nextDocument", "[": "previousChapter", "]": "nextChapter", Escape: "escape",
  };

  commands = {
    previous: () => this.along(-1),
    next: () => this.along(1),
    nextDoubt: () => this.cycle(mark => mark.doubtful, 1, "doubtful links"),
    previousDoubt: () => this.cycle(mark => mark.doubtful, -1, "doubtful links"),
    nextError: () => this.cycle(mark => mark.error, 1, "errors"),
    previousError: () => this.cycle(mark => mark.error, -1, "errors"),
    previousDocument: () => this.number > 0 && this.go(this.number - 1),
    nextDocument: () => this.number + 1 < this.source.names.length && this.go(this.number + 1),
    previousChapter: () => this.turnTo(byId("chapters").selectedIndex - 1),
    nextChapter: () => this.turnTo(byId("chapters").selectedIndex + 1),
    filter: () => { this.showList(true); byId("filter").select(); byId("filter").focus(); },
    drawer: () => this.showList(!document.body.classList.contains("listing")),
    escape: () => { this.showList(false); this.choose(undefined); },
  };

  constructor(source) { this.source = source; }

  async start() {
    if (!this.source.names.length) return this.say("There are no documents.");
    for (const name of this.source.names) byId("documents").append(element("option", {}, name));
    byId("documents").onchange = event => this.go(event.target.selectedIndex);
    byId("chapters").onchange = event => this.turnTo(event.target.selectedIndex);
    byId("filter").oninput = () => this.list.draw();
    byId("singletons").onchange = event => {
      byId("text").classList.toggle("singles", event.target.checked);
      this.list.draw();
    };
    byId("text").classList.toggle("singles", byId("singletons").checked);
    byId("text").onscroll = () => {
      clearTimeout(this.resting);
      this.resting = setTimeout(() => {
        byId("chapters").selectedIndex = this.doc.chapterOf(this.view.wordAt(CHAPTER_LINE));
        this.record("replaceState", { word: this.view.wordAt(0.5) });
      }, 200);
    };
    byId("panel").onmouseover = byId("panel").onmouseleave = event => {
      const link = event.type === "mouseover" && event.target.closest("a[data-address]");
      this.view?.point(link ? this.doc.find(link.dataset.address) : this.bareWords());
    };
    document.onclick = event => this.onClick(event);
    document.onkeydown = event => this.onKey(event);
    window.onpopstate = () => this.restore();
    await this.restore();
    byId("text").focus();
  }

  say(message, problem = false) {
    byId("status").textContent = message;
    byId("status").className = problem ? "problem" : "";
  }

  showList(shown) {
    document.body.classList.toggle("listing", shown);
    byId("drawer").ariaExpanded = shown;
  }

  // A notebook's sandboxed frame has no address to change.
  record(method, state = null) {
    if (location.protocol === "about:") return;
    const address = `#${this.number + 1}${this.selected ? `/${addressOf(this.selected)}` : ""}`;
    history[address === location.hash ? "replaceState" : method](state, "", address);
  }

  async restore() {
    const [number, address] = location.hash.slice(1).split("/"), word = history.state?.word;
    if (!await this.open(number - 1 in this.source.names ? number - 1 : 0)) return;
    this.select(address ? this.doc.find(address) : undefined);
    this.view.centre(word ?? this.selected?.first);
  }

  async go(number, address) {
    if (!await this.open(number)) return;
    this.choose(address ? this.doc.find(address) : undefined);
  }

  async open(number) {
    if (number === this.number) return true;
    const doc = await this.source.load(this.opening = number);
    if (this.opening !== number) return false;
    clearTimeout(this.resting);
    byId("filter").value = "";
    Object.assign(this, { number, doc, selected: undefined, view: new TextView(doc), list: new EntityList(doc), panel: this.newPanel(doc, number) });
    byId("documents").selectedIndex = number;
    byId("chapters").replaceChildren(...doc.chapters.map(([, title]) => element("option", {}, title)));
    byId("chapters").hidden = doc.chapters.length < 2;
    Object.assign(byId("home"), { href: doc.data.home ?? "", hidden: !doc.data.home });
    byId("documents").hidden = Boolean(doc.data.home);
    document.title = `${doc.name} · UBIU`;
    return true;
  }

  turnTo(chapter) {
    if (!this.doc.chapters[chapter]) return;
    byId("chapters").selectedIndex = chapter;
    this.view.centre(this.doc.chapters[chapter][0], CHAPTER_LINE / 2);
    byId("text").focus();
  }

  newPanel(doc, number) { return new Panel(doc, number); }

  // Selecting as the user does it: it enters the history, and what was not clicked in the text comes to the middle.
  choose(place, { centre = true, method = "pushState" } = {}) {
    this.select(place);
    this.record(method);
    if (place && centre) this.view.centre(place.first);
  }

  select(place) {
    this.selected = place;
    this.view.highlight(this.highlights());
    this.view.point(this.bareWords());
    this.list.highlight(place?.entity);
    this.count("errors", mark => mark.error, "Error", counted);
    this.count("doubts", mark => mark.doubtful, "Doubtful", count => `${count} doubtful`);
    byId("help").open = !place;
    this.describe(place);
    const chains = this.doc.entities.filter(entity => entity.label).length;
    this.say(place?.entity?.label ? `“${this.doc.text(place)}” is entity ${place.entity.label}, ${place.entity.name}.`
      : place ? `“${this.doc.text(place)}”` : `${counted(this.doc.words.length, "word")}, ${counted(chains, "chain")}.`);
  }

  bareWords() { return this.selected?.address ? undefined : this.selected; }

  highlights() {
    const { selected } = this, parts = selected?.entity?.parts?.flatMap(part => part.mentions.findLast(each => each.first < selected.first) ?? []);
    return { chain: selected?.entity?.mentions ?? [], antecedent: selected?.antecedent ? [selected.antecedent] : parts ?? [], selected: [selected] };
  }

  count(id, wanted, one, total) {
    const marks = this.doc.marks.filter(wanted), rank = marks.indexOf(this.selected);
    byId(id).hidden = id === "errors" ? !this.doc.data.errors : !marks.length;
    byId(id).querySelector("span").textContent = rank < 0 ? total(marks.length, one.toLowerCase()) : `${one} ${rank + 1} of ${marks.length}`;
  }

  async describe(place) {
    const reasons = element("div");
    byId("details").replaceChildren(place ? element("div", {}, ...this.overview(place), reasons) : "");
    byId("panel").scrollTop = 0;
    const { panel, doc } = this, account = place?.entity && await this.source.account(doc, place);
    if (account) reasons.append(...panel.account(account, place).filter(Boolean));
  }

  overview(place) { return [...this.panel.heading(place), this.panel.saidBy(place), this.panel.verdict(place), this.panel.linkLine(place)]; }

  // Once the selection has been scrolled away, it goes on from what is in view.
  along(direction) {
    const mentions = this.selected?.entity?.mentions, top = this.view.wordAt(0);
    const next = this.view.isInView(this.selected) ? mentions?.[mentions.indexOf(this.selected) + direction]
      : direction > 0 ? mentions?.find(mention => mention.first >= top) : mentions?.findLast(mention => mention.first < top);
    if (next) this.choose(next);
    else this.say(mentions ? `This is the entity's ${direction < 0 ? "first" : "last"} mention.` : "Select a mention first.");
  }

  // The next wanted mark after the selection, or after the top of the frame. At the end it starts again.
  cycle(wanted, direction, what, options) {
    const { marks } = this.doc, size = marks.length, seen = this.view.isInView(this.selected) ? this.selected : undefined;
    const from = seen?.first ?? this.view.wordAt(0);
    let start = marks.indexOf(seen);
    if (start < 0) start = marks.findLastIndex(mark => mark.first < from) + (direction < 0);
    for (let moved = 1; moved <= size; moved++) {
      const mark = marks[(start + direction * moved + size) % size];
      if (wanted(mark)) return this.choose(mark, options);
    }
    this.say(`This document has no ${what}.`);
  }

  isShown(mark) { return mark.error || mark.entity.label || byId("text").classList.contains("singles"); }

  arrow(direction) { this.cycle(mark => this.isShown(mark), direction, "chains", { method: this.selected ? "replaceState" : "pushState" }); }

  // A click in the text, on an entity or on a link. Clicking again goes on to the mention around, or along the entity.
  pick(place, target) {
    if (target.closest("#text")) {
      const around = place === this.selected && target.parentElement.closest("[data-address]");
      return this.choose(around ? this.doc.find(around.dataset.address) : place, { centre: false });
    }
    const mentions = target.closest("#entities") && place.entity === this.selected?.entity && place.entity.mentions;
    this.choose(mentions ? mentions[(mentions.indexOf(this.selected) + 1) % mentions.length] : place);
  }

  onClick(event) {
    if (!this.doc || event.ctrlKey || event.metaKey) return;
    const button = event.target.closest("[data-command]");
    let target = event.target.closest("[data-address]");
    // A single mention that is not shown gives way to a chain's mention around it.
    if (target?.matches("#text:not(.singles) .single:not(.error)")) target = target.closest(".chained, .error") ?? target;
    if (button) return this.commands[button.dataset.command](button);
    if (!target || (target.closest("#text") && !getSelection().isCollapsed)) return;
    event.preventDefault();
    this.pick(this.doc.find(target.dataset.address), target);
    if (!target.closest("#entities")) return;
    this.showList(false);
    byId("text").focus();
  }

  onListKey({ key, target }) {
    const buttons = [byId("filter"), ...this.list.buttons.values()], step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step) buttons[buttons.indexOf(target) + step]?.focus();
    else if (key === "Enter" && target === buttons[0]) buttons[1]?.click();
    else if (key === "Escape" && target === buttons[0]) {
      target.value = "";
      this.list.draw();
      this.showList(false);
      byId("text").focus();
    } else return false;
    return true;
  }

  commandFor(event) { return event.ctrlKey || event.metaKey ? undefined : this.keys[event.key]; }

  onKey(event) {
    const { key, target } = event, modified = event.ctrlKey || event.metaKey;
    if (!this.doc || event.altKey) return;
    if (target.closest("nav") && this.onListKey(event)) return event.preventDefault();
    if (target.matches("input[type=search], input[type=text]")) return;
    const command = this.commandFor(event);
    if (command) this.commands[command]();
    else if (/^Arrow(Left|Right)$/.test(key) && !modified) {
      const rightToLeft = this.view.wordElements[this.selected?.first ?? 0]?.matches(":dir(rtl)");
      this.arrow((key === "ArrowRight") !== Boolean(rightToLeft) ? 1 : -1, event);
    } else return;
    event.preventDefault();
    if (target.matches("select")) byId("text").focus();
  }
}
