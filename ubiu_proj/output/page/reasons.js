// The side panel: a mention's candidates, and the stored examples nearest to each.
const percent = share => `${Math.round(100 * share)}%`;
const cellOf = (column, row) => column.names[column.codes[row]];
const quoted = text => element("bdi", {}, `“${text}”`);

function headPhrase(chains, head) {
  const mention = chains.mentions.findLast(other => other.head === head);
  return mention ? chains.words(mention.first, mention.last) : chains.nodes[head].form;
}

function precedent({ features, pairs, examples }, pair, place) {
  const row = pairs.nearest[pair][place];
  const [antecedent, anaphor, source, sentence, learned] = examples.origin.map(column => cellOf(column, row));
  const rows = features.map((name, feature) => {
    const here = cellOf(pairs.values[feature], pair), there = cellOf(examples.values[feature], row);
    const cells = [here === there ? "=" : "≠", name, here, there].map(text => element("td", { dir: "auto" }, text));
    return element("tr", { className: here === there ? "" : "differs" }, ...cells);
  });
  const label = examples.coreferent[row] ? "coreferent" : "not coreferent";
  return element("details", {},
    element("summary", {}, element("bdi", {}, antecedent), " ← ", element("bdi", {}, anaphor), `: ${label} `,
      element("small", {}, `distance ${pairs.distances[pair][place]}`)),
    element("div", { className: "soft" }, `${source}, sentence ${sentence}${learned ? ", a correction" : ""}`),
    element("p", { dir: "auto", hidden: !examples.context[row] }, examples.context[row] ?? ""),
    element("table", {}, element("tr", {}, ...["", "Feature", "Here", "There"].map(text => element("th", {}, text))), ...rows));
}

function candidates(chains, own) {
  const { pairs, outcomes } = chains.reasons, shown = [];
  for (let pair = own.pairs[0]; pair < own.pairs[1]; pair++) {
    const nearest = pairs.nearest[pair].flatMap((row, place) => row < 0 ? [] : [precedent(chains.reasons, pair, place)]);
    shown.push(element("details", { open: !shown.length },
      element("summary", {}, quoted(headPhrase(chains, pairs.head[pair])), ` ${percent(pairs.share[pair])} of the vote`),
      element("div", { className: "soft" }, `Outcome: ${outcomes[pairs.outcome[pair]]}. Nearest stored examples:`), ...nearest));
  }
  const more = own.voted - shown.length;
  if (more) shown.push(element("p", { className: "soft" }, `${more} more got fewer votes.`));
  if (own.pruned) {
    const [count, ...heads] = own.pruned, names = heads.flatMap(head => [" ", quoted(headPhrase(chains, head))]);
    shown.push(element("p", { className: "soft" }, `${count} pruned before the vote as too unlikely, led by`, ...names, "."));
  }
  return shown;
}

function keyLine(chains, error, key) {
  const entity = key ? [" In the key it belongs to ", quoted(chains.words(...key)), "."] : [];
  return element("p", {}, element("b", {}, `✗ ${error}.`), ...entity);
}

function describe(chains, mention) {
  const own = chains.reasons?.mentions[mention.id], antecedent = chains.mentions.find(other => other.id === mention.antecedent);
  const link = antecedent ? ["Linked to ", quoted(chains.words(antecedent.first, antecedent.last))] : ["Not linked to an earlier mention"];
  if (mention.corrected) link.push(", as you corrected.");
  else link.push(mention.confidence === undefined ? `. ${own?.why ?? ""}` : `, with confidence ${percent(mention.confidence)}.`);
  const voted = own ? candidates(chains, own) : [];
  return [
    element("h2", {}, quoted(chains.words(mention.first, mention.last)), element("small", {}, ` entity ${chains.label(mention.entity)}`)),
    element("p", {}, ...link),
    ...(mention.error ? [keyLine(chains, mention.error, mention.key)] : []),
    ...(voted.length ? [element("h3", {}, "Candidates"), ...voted] : []),
  ];
}
