// A document's text and chains, as content.py describes them. A place is anything with a `first` and a `last` word.
const DOUBTFUL_BELOW = 50;
const byId = id => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const inTextOrder = (a, b) => a.first - b.first || b.last - a.last;

// Users' words only ever enter the page as text nodes.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(child => child || child === 0));
  return made;
}

function coloured(made, entity) {
  if (entity?.label) made.style.setProperty("--hue", Math.round(72 + entity.label * 137.5) % 360);
  return made;
}

class Doc {
  constructor(data) {
    const characters = Array.from(data.text);
    let at = 0;
    const take = length => characters.slice(at, at += length).join("");
    Object.assign(this, { name: data.name, sentences: data.sentences, speakers: data.speakers, words: [], gaps: [] });
    Object.assign(this, { chapters: data.chapters ?? [], quotations: data.quotations ?? [] });
    for (let step = 0; step < data.steps.length; step += 2) {
      this.gaps.push(take(data.steps[step]));
      this.words.push(take(data.steps[step + 1]));
    }
    this.gaps.push(take(characters.length).trimEnd());
    this.labels = new Map();
    this.setChains(data);
  }

  setChains(data) {
    this.data = data;
    this.entities = data.names.map(name => ({ name, mentions: [] }));
    this.mentions = data.mentions.map(([first, last, entity, antecedent, confidence], index) => ({
      index, first, last, antecedent, confidence, entity: this.entities[entity], runs: data.runs[index] ?? [[first, last]],
    }));
    for (const mention of this.mentions) {
      mention.antecedent = this.mentions[mention.antecedent];
      mention.doubtful = mention.confidence < DOUBTFUL_BELOW;
      mention.entity.mentions.push(mention);
    }
    this.entities.forEach((entity, index) => {
      entity.parts = data.parts[index]?.map(part => this.entities[part]);
      if (entity.name || entity.parts) entity.label = this.label(data.keys?.[index] ?? index);
      entity.name ||= this.text(entity.mentions[0]);
    });
    // What can be selected: the mentions, and the key's mentions that were missed.
    this.marks = [...this.mentions];
    for (const error of data.errors ?? []) {
      if (error.words) this.marks.push({ first: error.words[0], last: error.words[1], runs: [error.words], error });
      else this.mentions[error.mention].error = error;
    }
    this.marks.sort(inTextOrder);
    this.byAddress = new Map();
    for (const mark of this.marks) {
      mark.address = addressOf(mark);
      while (this.byAddress.has(mark.address)) mark.address += "+";
      this.byAddress.set(mark.address, mark);
    }
  }

  // An entity keeps its number and colour through edits.
  label(key) {
    if (!this.labels.has(key)) this.labels.set(key, this.labels.size + 1);
    return this.labels.get(key);
  }

  text({ first, last }, most = 14) {
    const end = Math.min(last, first + most - 1);
    const words = this.words.slice(first, end + 1).map((word, n) => (n ? this.gaps[first + n] : "") + word);
    return (words.join("").replace(/\s+/g, " ").trim() || "∅") + (end < last ? " …" : "");
  }

  sentenceOf(word) { return this.sentences.findLastIndex(start => start <= word); }

  chapterOf(word) { return Math.max(0, this.chapters.findLastIndex(([first]) => first <= word)); }

  quotationAt({ first, last }) { return this.quotations.find(quotation => quotation[0] <= first && last <= quotation[1]); }

  // The mark at these words, or else the bare words.
  place([first, last]) { return this.byAddress.get(addressOf({ first, last })) ?? { first, last }; }

  find(address) {
    const [first, last] = address.split("-").map(number => parseInt(number) - 1);
    const valid = first >= 0 && first <= last && last < this.words.length;
    return this.byAddress.get(address) ?? (valid ? { first, last } : undefined);
  }
}

const addressOf = place => place.address ?? `${place.first + 1}-${place.last + 1}`;
