// Building elements. A string only ever becomes a text node.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function postText(tag, text) {
  const node = element(tag, "post-text", text);
  node.dir = "auto";
  return node;
}

// These two leave a node alone when nothing has changed, so that a selection in it survives a refresh.

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const drawnFrom = new WeakMap();

export function fill(node, data, children) {
  const signature = JSON.stringify(data);
  if (drawnFrom.get(node) !== signature) node.replaceChildren(...children(data));
  drawnFrom.set(node, signature);
}
