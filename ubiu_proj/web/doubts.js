// The most doubtful links of all documents that are not checked.
class DoubtList {
  visited = new Set();

  constructor(editor) { this.editor = editor; }

  // The server reads a few more documents at each request, so the list fills up while the user works.
  async refresh() {
    clearTimeout(this.again);
    const request = this.request = ask("doubts"), { doubts, unread } = await request.catch(() => ({}));
    if (request !== this.request || !doubts) return;
    const shown = JSON.stringify([doubts, this.visited.size]);
    if (shown !== this.shown) byId("queue").querySelector("ol").replaceChildren(...doubts.map(doubt => this.row(doubt)));
    this.shown = shown;
    byId("queue").hidden = !doubts.length && !unread;
    byId("unread").textContent = unread ? `${counted(unread, "document")} still to read …` : "";
    if (unread) this.again = setTimeout(() => this.refresh(), 100);
  }

  next() {
    const link = byId("queue").querySelector("li:not(.done) a");
    if (link) link.click();
    else this.editor.say("You have seen all the doubtful links of the list. Confirm or correct them to get more.");
  }

  row({ document: number, words: [first, last], text, confidence }) {
    const { editor } = this, address = addressOf({ first, last }), href = `#${number + 1}/${address}`;
    const link = element("a", { href }, quoted(text));
    const row = element("li", { className: this.visited.has(href) ? "done" : "" }, element("b", {}, shownPercent(confidence)),
      element("span", {}, link, " ", element("small", {}, editor.source.names[number])));
    link.onclick = event => {
      event.preventDefault();
      this.visited.add(href);
      row.className = "done";
      editor.task = undefined;
      editor.busy(() => editor.go(number, address));
    };
    return row;
  }
}
