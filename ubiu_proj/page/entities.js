// The list of entities, largest first. The filter looks at an entity's name, its number and all its mentions.
const MOST_LISTED = 300;
const folded = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

class EntityList {
  constructor(doc) {
    this.doc = doc;
    this.draw();
  }

  // 2 where the name fits, 1 where only a mention does.
  fit(entity, wanted) {
    if (folded(entity.name).includes(wanted) || String(entity.label) === wanted) return 2;
    entity.wording ??= folded(entity.mentions.map(mention => this.doc.text(mention)).join("\n"));
    return Number(entity.wording.includes(wanted));
  }

  draw() {
    const wanted = folded(byId("filter").value.trim()), singles = wanted || byId("singletons").checked;
    const fitting = this.doc.entities.filter(entity => (singles || entity.label) && (entity.fit = this.fit(entity, wanted)));
    fitting.sort((a, b) => b.fit - a.fit || b.mentions.length - a.mentions.length);
    this.buttons = new Map(fitting.slice(0, MOST_LISTED).map((entity, place) => {
      const button = element("button", { tabIndex: place ? -1 : 0, title: `${entity.name}: ${counted(entity.mentions.length, "mention")}` },
        element("b", { className: "number" }, entity.label), element("bdi", {}, entity.name), element("small", {}, entity.mentions.length));
      button.dataset.address = entity.mentions[0].address;
      return [entity, coloured(button, entity)];
    }));
    const hidden = fitting.length - this.buttons.size;
    const note = hidden ? `${hidden} more; use the filter.` : fitting.length ? "" : wanted ? "No entity fits." : singles ? "There are no mentions." : "No entity is mentioned twice.";
    byId("entities").replaceChildren(...[...this.buttons.values()].map(button => element("li", {}, button)));
    if (note) byId("entities").append(element("li", { className: "soft" }, note));
    this.highlight(this.lit);
  }

  highlight(entity) {
    this.buttons.get(this.lit)?.classList.remove("chain");
    this.buttons.get(this.lit = entity)?.classList.add("chain");
  }
}
