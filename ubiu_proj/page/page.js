// The one-file page: its documents stand in it as JSON, with their reasons compressed.
const stored = [...document.querySelectorAll("script.document")].map(block => JSON.parse(block.textContent));

function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), character => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

new Reader({
  names: stored.map(data => data.name),
  load: async number => new Doc(stored[number]),
  account: async (doc, mention) => doc.data.reasons && accountAt(await (doc.reasons ??= unpack(doc.data.reasons)), mention.index),
}).start();
