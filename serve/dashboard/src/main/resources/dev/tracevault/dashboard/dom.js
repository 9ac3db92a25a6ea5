// Every page is built with el(), which takes strings only as text. The content security policy forbids markup from strings.

/** Attributes that start with "on" are listeners. Null and false are left out, as attributes and as children. */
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

/** A message about something that has no panel of its own. It stays until it is dismissed. */
export function notify(text) {
  document.querySelector('.toast')?.remove();
  const toast = el('div.toast', { role: 'alert' }, text, el('button', { onclick: () => toast.remove() }, 'Dismiss'));
  document.body.append(toast);
}
