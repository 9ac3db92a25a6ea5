// Every page is built with el(), which inserts strings only as text, never as HTML. The content security policy enforces that.

/**
 * Creates an element, such as el('p.muted'). Attributes that start with "on" are event listeners. Attributes and children that are null or
 * false are left out.
 */
export function el(tagAndClasses, attributes, ...children) {
  const [tag, ...classes] = tagAndClasses.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (value != null && value !== false) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(child => child != null && child !== false));
  return element;
}

export function save(blob, name) {
  const url = URL.createObjectURL(blob);
  el('a', { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** Shows a message that belongs to no panel, until the user dismisses it. */
export function notify(text) {
  document.querySelector('.toast')?.remove();
  const toast = el('div.toast', { role: 'alert' }, text, el('button', { onclick: () => toast.remove() }, 'Dismiss'));
  document.body.append(toast);
}
