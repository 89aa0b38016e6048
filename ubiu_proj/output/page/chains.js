// A document's words and mentions, the corrections made to them, and the CoNLL-U that results.
class Chains {
  constructor(data) {
    Object.assign(this, data);
    this.lines = data.conllu.split("\n");
    this.nodes = [];
    this.sentences = [];
    this.history = [];
    this.mentions.forEach((mention, id) => { mention.id = id; });
    this.nextId = this.mentions.length;
    this.nextEntity = this.mentions.reduce((top, mention) => Math.max(top, mention.entity + 1), 0);
    this.readLines();
    this.labels = new Map();
    for (const [entity, mentions] of this.entities()) if (mentions.length > 1) this.label(entity);
  }

  // The number that the reader sees. Chains come first, so that hidden single mentions do not use up the small ones.
  label(entity) {
    if (!this.labels.has(entity)) this.labels.set(entity, this.labels.size + 1);
    return this.labels.get(entity);
  }

  readLines() {
    let sentence = null, token = null;
    this.lines.forEach((line, index) => {
      if (!line) { sentence = token = null; return; }
      sentence ??= { start: this.nodes.length, end: this.nodes.length };
      if (line[0] === "#") {
        sentence.opensParagraph ||= /^#\s*newpar\b/.test(line);
        sentence.speaker ??= line.match(/^#\s*speaker\s*=\s*(.*)/)?.[1];
        return;
      }
      const [id, form, , upos, , , head, , , misc] = line.split("\t");
      const tight = misc.includes("SpaceAfter=No");
      if (id.includes("-")) { token = { last: id.split("-")[1], form, tight, words: [] }; return; }
      if (sentence.end === sentence.start) this.sentences.push(sentence);
      const zero = id.includes(".");
      const node = { id, head, upos, zero, line: index, form: zero ? "∅" : form, tight, sentence: this.sentences.length - 1 };
      if (token && !zero) token.words.push(node);
      if (token?.last === id) {
        const spelled = token.words.map(word => word.form).join("") === token.form;
        token.words.forEach(word => { word.tight = word === node ? token.tight : spelled; });
        token = null;
      }
      sentence.end = this.nodes.push(node);
    });
  }

  words(first, last) {
    return this.nodes.slice(first, last + 1).map(node => node.form + (node.tight ? "" : " ")).join("").trim();
  }

  // Mentions by entity, each list in text order.
  entities() {
    const entities = new Map();
    for (const mention of this.inOrder()) {
      if (!entities.has(mention.entity)) entities.set(mention.entity, []);
      entities.get(mention.entity).push(mention);
    }
    return entities;
  }

  inOrder() { return [...this.mentions].sort((a, b) => a.first - b.first || b.last - a.last); }

  // Mentions are never changed in place, so that undoing is putting the old list back.
  change(mentions) {
    this.history.push(this.mentions);
    this.mentions = mentions;
  }

  undo() { this.mentions = this.history.pop() ?? this.mentions; }

  // The mention and all that are linked to it, directly or not, move together.
  move(mention, entity, antecedent) {
    const moving = new Set([mention.id]);
    for (const other of [...this.mentions].sort((a, b) => a.head - b.head)) {
      if (other.entity === mention.entity && moving.has(other.antecedent) && other.id !== antecedent) moving.add(other.id);
    }
    const corrected = { ...mention, entity, antecedent, confidence: undefined, error: undefined, corrected: true };
    this.change(this.mentions.map(other => other.id === mention.id ? corrected : moving.has(other.id) ? { ...other, entity } : other));
  }

  relink(mention, target) { this.move(mention, target.entity, target.id); }

  unlink(mention) { this.move(mention, this.nextEntity++, undefined); }

  remove(mention) {
    const rest = this.mentions.filter(other => other.id !== mention.id);
    this.change(rest.map(other => other.antecedent === mention.id ? { ...other, antecedent: mention.antecedent } : other));
  }

  // Returns the mention of these words, which may be a hidden single one, or why there cannot be one.
  add(first, last) {
    if (this.nodes[first].sentence !== this.nodes[last].sentence) return "A mention must lie within one sentence.";
    const existing = this.mentions.find(other => other.first === first && other.last === last);
    if (existing) return existing;
    for (const other of this.mentions) {
      const [a, b] = other.first < first ? [other, { first, last }] : [{ first, last }, other];
      if (a.first < b.first && b.first <= a.last && a.last < b.last) return "That would cross another mention. Remove it first.";
    }
    const span = this.nodes.slice(first, last + 1), inside = new Set(span.map(node => node.id));
    const top = span.findIndex(node => !inside.has(node.head) && !node.zero && /[\p{L}\p{N}]/u.test(node.form));
    const mention = { id: this.nextId++, first, last, head: first + Math.max(top, 0), entity: this.nextEntity++, corrected: true };
    this.change([...this.mentions, mention]);
    return mention;
  }

  toConllu() {
    const cells = new Map(), lines = [...this.lines];
    const cell = node => cells.get(node) ?? cells.set(node, { opens: "", single: "", closes: "" }).get(node);
    for (const { first, last, head, entity } of this.inOrder()) {
      const label = `d${this.number}.e${entity + 1}`, opening = `(${label}--${head - first + 1}`;
      if (first === last) { cell(first).single += `${opening})`; continue; }
      cell(first).opens += opening;
      cell(last).closes = `${label})${cell(last).closes}`;
    }
    for (const [node, { opens, single, closes }] of cells) {
      const columns = lines[this.nodes[node].line].split("\t");
      const items = columns[9] === "_" ? [] : columns[9].split("|");
      const later = items.findIndex(item => item.toLowerCase() > "entity=");
      items.splice(later < 0 ? items.length : later, 0, `Entity=${opens ? closes + opens + single : single + closes}`);
      lines[this.nodes[node].line] = [...columns.slice(0, 9), items.join("|")].join("\t");
    }
    return lines.join("\n");
  }
}
