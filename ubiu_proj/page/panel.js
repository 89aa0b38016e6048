// The side panel: where a mention belongs, why, what else it could have been, and similar cases from training.
const quoted = text => element("bdi", {}, `“${text}”`);
const shownPercent = percent => percent < 1 ? "<1%" : percent > 99 ? ">99%" : `${percent}%`;

function commandButton(command, label, key, properties = {}) {
  const button = element("button", properties, label, key && " ", key && element("kbd", {}, key));
  button.dataset.command = command;
  return button;
}

class Panel {
  constructor(doc, number) { Object.assign(this, { doc, number }); }

  // Words that lead to their place in the text.
  link(place, label = quoted(this.doc.text(place))) {
    const made = element("a", { href: `#${this.number + 1}/${addressOf(place)}` }, label);
    made.dataset.address = addressOf(place);
    return made;
  }

  // The sentence tells apart two mentions with the same words.
  reference(place) {
    return element("span", {}, this.link(place), element("small", {}, ` (sentence ${this.doc.sentenceOf(place.first) + 1})`));
  }

  entityName(entity) {
    return coloured(element("span", {}, element("b", { className: "number" }, entity.label), " ", element("bdi", {}, entity.name)), entity);
  }

  heading(place) {
    const title = element("h2", {}, quoted(this.doc.text(place, 30)), element("small", {}, ` sentence ${this.doc.sentenceOf(place.first) + 1}`));
    if (!place.entity) return [title, !place.error && !this.doc.quotationAt(place) && element("p", {}, "These words are not marked as a mention.")];
    const { mentions, label } = place.entity, rank = mentions.indexOf(place);
    if (!label) return [title, element("div", { className: "soft" }, "A single mention: nothing else refers to it.")];
    const stepper = element("span", { className: "stepper" },
      commandButton("previous", "‹", "p", { disabled: !rank, ariaLabel: "Previous mention of this entity" }),
      commandButton("next", "›", "n", { disabled: rank + 1 === mentions.length, ariaLabel: "Next mention of this entity" }));
    const where = element("span", {}, this.entityName(place.entity), element("small", {}, ` · mention ${rank + 1} of ${mentions.length}`));
    return [title, element("div", { className: "whereabouts" }, where, stepper)];
  }

  saidBy(place) {
    const [, , speaker, percent] = this.doc.quotationAt(place) ?? [];
    return speaker && element("p", {}, "Said by ", element("bdi", {}, speaker), `, ${shownPercent(percent)} likely.`);
  }

  verdict({ error }) {
    if (!error) return undefined;
    const parts = error.message.map(part => typeof part === "string" ? part : this.reference(this.doc.place(part)));
    return element("p", { className: "verdict" }, element("b", {}, `✗ ${error.kind[0].toUpperCase()}${error.kind.slice(1)}. `), ...parts);
  }

  linkLine({ antecedent, confidence, entity }) {
    const likely = confidence === undefined ? "." : `, ${shownPercent(confidence)} likely.`;
    if (antecedent) return element("p", {}, "Linked to ", this.reference(antecedent), likely);
    if (!entity?.parts?.length) return undefined;
    const parts = entity.parts.flatMap((part, n) => [n ? " and " : "", this.link(part.mentions[0], quoted(part.name))]);
    return element("p", {}, "It stands for ", ...parts, " together", likely);
  }

  choice([first, last, percent]) {
    const place = this.doc.place([first, last]), name = place.entity?.label && place.entity.name;
    const named = name && name !== this.doc.text(place) && element("small", {}, " = ", element("bdi", {}, name));
    const row = element("li", {}, element("b", {}, shownPercent(percent)), element("span", {}, this.link(place), named));
    row.style.setProperty("--share", `${percent}%`);
    return row;
  }

  precedent([earlier, later, same, source, sentences]) {
    const marked = sentences?.map((part, n) => n % 2 ? element("b", {}, part) : part);
    return element("li", {}, quoted(later), same ? " referred back to " : " did not refer back to ", quoted(earlier),
      marked && element("div", { dir: "auto", className: "soft" }, ...marked), element("small", {}, source));
  }

  account([reason, choices, precedents]) {
    return [
      reason && element("p", { className: "reason" }, reason),
      ...(choices.length ? [element("h3", {}, "What it could refer to"), element("ol", { className: "choices" }, ...choices.map(each => this.choice(each)))] : []),
      ...(precedents.length ? [element("h3", {}, "Similar cases that the model remembers"), element("ul", { className: "precedents" }, ...precedents.map(each => this.precedent(each)))] : []),
    ];
  }
}

// From the packed form of reasons.py to one mention's reason, candidates and precedents.
function accountAt({ accounts, precedents }, index) {
  const [reason, choices, numbers] = accounts[index];
  return [reason, choices, numbers.map(number => precedents[number])];
}
