// Drawing the text and the list of entities. Words only ever enter the page as text nodes.
const DOUBTFUL_BELOW = 0.5, SENTENCES_A_BLOCK = 12;
const byId = id => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function coloured(made, label) {
  made.style.setProperty("--hue", Math.round(72 + label * 137.5) % 360);
  return made;
}

const isDoubtful = mention => mention.confidence < DOUBTFUL_BELOW;

class View {
  constructor(chains) {
    this.chains = chains;
    this.drawn = [];
    this.elements = new Map();
    this.missedAt = new Map();
    for (const missed of chains.missed ?? []) {
      for (let node = missed.span[0]; node <= missed.span[1]; node++) this.missedAt.set(node, missed);
    }
    this.wordElements = [];
    const marked = chains.sentences.some(sentence => sentence.opensParagraph), blocks = [];
    let length = 0;
    this.holders = chains.sentences.map((sentence, number) => {
      const newSpeaker = sentence.speaker !== chains.sentences[number - 1]?.speaker;
      if (!number || sentence.opensParagraph || newSpeaker || length >= SENTENCES_A_BLOCK * (marked ? 4 : 1)) {
        blocks.push(element("p", { dir: "auto" }));
        length = 0;
        if (newSpeaker && sentence.speaker) blocks.at(-1).append(element("bdi", { className: "speaker" }, sentence.speaker));
      }
      length++;
      return blocks.at(-1).appendChild(element("span"));
    });
    byId("text").replaceChildren();
    blocks.forEach(block => byId("text").append(block));
  }

  // Only the sentences whose mentions changed are drawn again.
  draw(selected) {
    this.entities = this.chains.entities();
    const singles = byId("singletons").checked;
    this.visible = this.chains.inOrder().filter(m => singles || m.corrected || m.error || m.id === selected?.id || this.entities.get(m.entity).length > 1);
    const bySentence = this.chains.sentences.map(() => []);
    for (const mention of this.visible) bySentence[this.chains.nodes[mention.first].sentence].push(mention);
    bySentence.forEach((mentions, number) => {
      const signature = mentions.map(m => [m.id, this.classes(m), m.entity]).join();
      if (this.drawn[number] !== signature) this.drawSentence(number, mentions);
      this.drawn[number] = signature;
    });
    this.drawEntities();
  }

  classes(mention) {
    const single = this.entities.get(mention.entity).length < 2;
    return ["mention", single && "single", isDoubtful(mention) && "doubtful", mention.error && "error"].filter(Boolean).join(" ");
  }

  drawSentence(number, mentions) {
    const { start, end } = this.chains.sentences[number], open = [{ last: end, made: this.holders[number] }];
    this.holders[number].replaceChildren();
    let next = 0;
    for (let index = start; index < end; index++) {
      for (; mentions[next]?.first === index; next++) {
        const mention = mentions[next], made = coloured(element("span", { className: this.classes(mention) }), this.chains.label(mention.entity));
        made.dataset.id = mention.id;
        made.dataset.label = `${this.chains.label(mention.entity)}${isDoubtful(mention) ? "?" : ""}${mention.error ? "✗" : ""}`;
        this.elements.set(mention.id, open.at(-1).made.appendChild(made));
        open.push({ last: mention.last, made });
      }
      const node = this.chains.nodes[index], word = element("span", { className: this.missedAt.has(index) ? "missed" : "" }, node.form);
      word.dataset.node = index;
      this.wordElements[index] = open.at(-1).made.appendChild(word);
      while (open.at(-1).last <= index) open.pop();
      if (!node.tight) open.at(-1).made.append(" ");
    }
  }

  nameOf(mentions) {
    const named = mentions.find(mention => mention.names);
    return this.chains.words(...(named?.names ?? [mentions[0].first, mentions[0].last]));
  }

  drawEntities() {
    const chains = [...this.entities].filter(([, mentions]) => mentions.length > 1).sort((a, b) => b[1].length - a[1].length);
    this.buttons = new Map();
    byId("entities").replaceChildren();
    for (const [entity, mentions] of chains) {
      const parts = [element("b", {}, this.chains.label(entity)), element("bdi", {}, this.nameOf(mentions)), element("small", {}, mentions.length)];
      const button = coloured(element("button", { tabIndex: this.buttons.size ? -1 : 0 }, ...parts), this.chains.label(entity));
      button.dataset.id = mentions[0].id;
      this.buttons.set(entity, button);
      byId("entities").append(element("li", {}, button));
    }
  }

  highlight(mention) {
    for (const made of this.lit ?? []) made?.classList.remove("chain", "selected");
    if (!mention) return;
    this.lit = [this.buttons.get(mention.entity), ...this.entities.get(mention.entity).map(other => this.elements.get(other.id))];
    for (const made of this.lit) made?.classList.add("chain");
    this.elements.get(mention.id).classList.add("selected");
    this.elements.get(mention.id).scrollIntoView({ block: "nearest" });
  }

  markWords(range) {
    for (const word of this.marked ?? []) word.classList.remove("cursor");
    this.marked = range ? this.wordElements.slice(Math.min(...range), Math.max(...range) + 1) : [];
    for (const word of this.marked) word.classList.add("cursor");
    if (range) this.wordElements[range[1]].scrollIntoView({ block: "nearest" });
  }
}
