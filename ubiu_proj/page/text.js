// The text with its marks. Each line of the source that begins with a sentence is a block, drawn again only if it changes.
const LONG_TEXT = 10000;

class TextView {
  constructor(doc) {
    Object.assign(this, { doc, blocks: [], blockOf: [], wordElements: [], lit: [], pointed: [] });
    const sentenceAt = new Map(doc.sentences.map((word, number) => [word, number]));
    for (let word = 0; word < doc.words.length; word++) {
      if (!word || (sentenceAt.has(word) && doc.gaps[word].includes("\n"))) {
        this.blocks.push({ first: word, speaker: doc.speakers[sentenceAt.get(word)], element: element("div", { dir: "auto" }) });
      }
      this.blocks.at(-1).last = word;
      this.blockOf.push(this.blocks.length - 1);
    }
    byId("text").replaceChildren();
    byId("text").classList.toggle("long", doc.words.length > LONG_TEXT);
    for (const block of this.blocks) byId("text").append(block.element);
    byId("text").scrollTop = 0;
    this.draw();
  }

  draw() {
    for (const block of this.blocks) block.runs = [];
    for (const mark of this.doc.marks) {
      const label = `${mark.entity?.label ?? ""}${mark.doubtful ? "?" : ""}${mark.error ? "✗" : ""}`;
      const kind = !mark.entity ? "missed" : mark.entity.label ? "chained" : "single";
      const className = `mention ${kind}${mark.doubtful ? " doubtful" : ""}${mark.error ? " error" : ""}`;
      for (const [first, last] of mark.runs) {
        for (const block of this.blocks.slice(this.blockOf[first], this.blockOf[last] + 1)) {
          block.runs.push({ first: Math.max(first, block.first), last: Math.min(last, block.last), mark, label, className });
        }
      }
    }
    for (const block of this.blocks) {
      const signature = block.runs.sort(inTextOrder).map(run => [run.mark.address, run.last, run.label, run.className]).join();
      if (signature !== block.signature) this.drawBlock(block);
      block.signature = signature;
    }
  }

  drawBlock(block) {
    const { words, gaps } = this.doc, open = [{ last: Infinity, made: block.element }];
    const begin = run => {
      const made = coloured(element("span", { className: run.className }), run.mark.entity);
      made.dataset.address = run.mark.address;
      open.push({ ...run, made: open.at(-1).made.appendChild(made) });
    };
    const indent = block.first ? gaps[block.first].split("\n").at(-1) : gaps[0].replace(/^\s*\n/, "");
    block.element.replaceChildren(block.speaker ? element("bdi", { className: "speaker" }, block.speaker) : "", indent);
    let next = 0, broken = [];
    for (let word = block.first; word <= block.last; word++) {
      broken.forEach(begin);
      for (; block.runs[next]?.first === word; next++) begin(block.runs[next]);
      const made = element("span", words[word] ? {} : { className: "zero" }, words[word] || "∅");
      made.dataset.word = word;
      this.wordElements[word] = open.at(-1).made.appendChild(made);
      // A mention that crosses the end of another is closed with it, and opened again.
      const ending = open.findIndex(run => run.last === word), closed = ending < 0 ? [] : open.splice(ending);
      for (const run of closed) if (run.last === word) run.made.dataset.label = run.label;
      broken = closed.filter(run => run.last > word);
      if (word < block.last) open.at(-1).made.append(gaps[word + 1] || (words[word] ? "" : " "));
    }
    const after = gaps[block.last + 1], tail = block.last + 1 < words.length ? after.slice(0, after.lastIndexOf("\n")) : after;
    block.element.append(tail.trimEnd());
    block.element.classList.toggle("ends-paragraph", /\n\s*$/.test(tail));
  }

  elementsOf(mark) {
    const blocks = this.blocks.slice(this.blockOf[mark.first], this.blockOf[mark.last] + 1);
    return blocks.flatMap(block => [...block.element.querySelectorAll(`[data-address="${mark.address}"]`)]);
  }

  // `groups` gives the marks for each class. The classes given before are taken off.
  highlight(groups) {
    for (const [made, name] of this.lit) made.classList.remove(name);
    this.lit = Object.entries(groups).flatMap(([name, marks]) =>
      marks.filter(mark => mark?.address).flatMap(mark => this.elementsOf(mark).map(made => [made, name])));
    for (const [made, name] of this.lit) made.classList.add(name);
  }

  point(place) {
    for (const made of this.pointed) made.classList.remove("pointed");
    this.pointed = place ? this.wordElements.slice(place.first, place.last + 1) : [];
    for (const made of this.pointed) made.classList.add("pointed");
  }

  // Blocks of a long text get their true height only when they come into view, so it takes a few frames.
  centre(word, height = 0.5, frames = 3) {
    const frame = byId("text"), box = this.wordElements[word]?.getBoundingClientRect();
    if (!box?.height && !frames) return;
    if (box) frame.scrollTop += box.top + box.height / 2 - frame.getBoundingClientRect().top - height * frame.clientHeight;
    cancelAnimationFrame(this.centring);
    if (frames && frame.classList.contains("long")) this.centring = requestAnimationFrame(() => this.centre(word, height, frames - 1));
  }

  isInView(place) { return place && place.last >= this.wordAt(0) && place.first <= this.wordAt(1); }

  // The first word at or below a height of the frame, from 0 to 1.
  wordAt(height) {
    const frame = byId("text"), line = frame.getBoundingClientRect().top + height * frame.clientHeight;
    const below = made => made.getBoundingClientRect().bottom > line;
    const block = this.blocks.find(each => below(each.element));
    if (!block) return Math.max(0, this.wordElements.length - 1);
    return block.first + Math.max(0, this.wordElements.slice(block.first, block.last + 1).findIndex(below));
  }
}
