// Each view has an address, "#/VIEW/NAME?QUERY", so that back, reload and links work.

/** How far each address was scrolled and unrolled, which item had the focus, and what was ticked. */
const visits = new Map();
const lists = new Map();

export function address(view, name = "", query = {}) {
  const path = name ? `${view}/${encodeURIComponent(name).replaceAll("%2F", "/")}` : view;
  const rest = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return rest ? `#/${path}?${rest}` : `#/${path}`;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a stray "%"
  }
}

export function here() {
  const [, view, name, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)/s);
  const asked = Object.fromEntries(new URLSearchParams(query));
  return { view, name: decoded(name.replace(/(?<=.)\/+$/, "")), query: asked };
}

/** The list of a view as it was last left, with its filters. */
export function listAddress(view) {
  return lists.get(view) ?? address(view);
}

/** For typing: the address follows, and the history does not grow. */
export function amendAddress(query) {
  const { view, name } = here();
  history.replaceState(history.state, "", address(view, name, query));
  visits.delete(location.hash);
  lists.set(view, location.hash);
}

export function visit(hash = location.hash) {
  if (!visits.has(hash))
    visits.set(hash, { scroll: null, stop: -1, shown: new Map(), chosen: new Set() });
  return visits.get(hash);
}

/** A link starts afresh. Back and forward find a view as it was left. */
export function arrive() {
  const { view, name } = here();
  if (!name) lists.set(view, location.hash);
  if (history.state) return;
  visits.delete(location.hash);
  history.replaceState({ isKnown: true }, "");
}
