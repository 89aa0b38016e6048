// Requests to the editor's server.
const token = new URLSearchParams(location.search).get("token");

async function ask(path, { revision = "", method = "GET", body } = {}) {
  const response = await fetch(`${path}?${new URLSearchParams({ token, revision })}`, { method, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The editor does not answer, so this was not saved. Start “ubiu edit” again and open the address that it prints.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { stale: response.status === 409 });
  return response.json();
}
