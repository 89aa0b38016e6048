// The panel with the editor's buttons. It only asks: every edit is made and saved by the server.

const USUAL_TYPES = ["person", "organization", "place", "object", "abstract", "event", "time", "animal", "plant", "substance"];
const ZERO_ROLES = { nsubj: "subject", obj: "object", "nmod:poss": "possessor" };

// With what sheet.py adds for the editor.
class EditedDoc extends Doc {
  get whole() { return { first: 0, last: this.words.length - 1 }; }

  headOf({ index }) { return { first: this.data.heads[index], last: this.data.heads[index] }; }

  typeOf(entity) { return this.data.types[this.entities.indexOf(entity)]; }

  isZero(place) { return Boolean(place) && place.first === place.last && !this.words[place.first]; }
}

// The later mentions that hang on this one, as opinion.py counts them.
function followersOf(mention) {
  const moving = new Set([mention]);
  for (const other of mention.entity.mentions) if (other.index > mention.index && moving.has(other.antecedent)) moving.add(other);
  return [...moving].slice(1);
}

class EditorPanel extends Panel {
  actions(mention) {
    const { mentions } = mention.entity, rank = mentions.indexOf(mention), followers = followersOf(mention).length;
    const later = counted(mentions.length - rank - 1, "later mention");
    const button = (command, label, key, title, enabled = true, className = "") => commandButton(command, label, key, { title, disabled: !enabled, className });
    return element("div", { className: "actions" },
      button("move", "Move…", "m", "Move this mention alone to another entity"),
      button("moveAll", `Move with ${counted(followers, "follower")}…`, "f", "Followers are the later mentions that are linked to this one, directly or not", followers, "wide"),
      button("detach", "Detach", "u", "Take this mention alone out of its entity", mentions.length > 1),
      button("merge", "Merge…", "g", `Join this whole entity (${counted(mentions.length, "mention")}) to another`),
      button("split", "Split here", "s", `This mention and ${later} become a new entity`, rank),
      button("resize", "Boundary…", "b", "Change which words this mention covers"),
      button("name", "Name…", "r", "Give this entity a name"),
      this.doc.isZero(mention) ? button("zero", "Remove ∅", "o", "No pronoun is left unsaid here") : button("remove", "Remove", "x", "These words are not a mention"));
  }

  bareActions(place) {
    return element("p", {}, commandButton("add", "Add a mention…", "a"), " ", commandButton("zero", this.doc.isZero(place) ? "Remove the zero" : "Add a zero…", "o"));
  }

  traits(mention) {
    const { doc } = this, { entity } = mention;
    const trait = (command, label, key, value) => [element("dt", {}, commandButton(command, label, key)), element("dd", {}, value ? element("bdi", {}, value) : element("small", {}, "none"))];
    return element("dl", { className: "traits" },
      ...trait("head", "Head…", "h", doc.text(doc.headOf(mention))),
      ...trait("type", "Type…", "t", doc.typeOf(entity)),
      ...trait("members", "Members…", "w", entity.parts?.map(part => part.name).join(" + ")));
  }

  linkLine(mention) {
    const { rivals, confirmed } = this.doc.data, rival = this.doc.mentions[rivals[mention.index]];
    const confirm = mention.confidence !== undefined && commandButton("confirm", rival ? "Keep it as it is" : "That is right", "c");
    if (rival) return element("p", {}, "The model would link it to ", this.reference(rival), ` instead, ${shownPercent(100 - mention.confidence)} likely. `, confirm);
    const line = super.linkLine(mention);
    if (!confirmed.includes(mention.index)) return line && element("p", {}, ...line.childNodes, " ", confirm);
    return element("p", {}, ...(line?.childNodes ?? ["Not linked to an earlier mention."]), " You decided this.");
  }

  account(account, mention) {
    const parts = super.account(account), isModels = mention.confidence !== undefined || (!mention.antecedent && !this.doc.data.confirmed.includes(mention.index));
    parts.find(part => part?.className === "choices")?.childNodes.forEach((row, number) => {
      const place = this.doc.place(account[1][number]);
      if (place.entity === mention.entity) return;
      const button = commandButton("take", "Move here", String(number + 1), { value: addressOf(place) });
      button.dataset.choice = number + 1;
      if (place.entity) row.append(button);
    });
    if (account[1].length) parts.splice(1, 0, commandButton("deciding", "Mark the words that decided", "v"));
    return [!isModels && element("h3", {}, "What the model thinks"), ...parts];
  }
}
