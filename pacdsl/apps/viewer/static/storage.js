// What outlasts a reload. A browser may refuse a page its storage, and the page then does without.

export function recall(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

export function remember(storage, key, value) {
  try {
    window[storage].setItem(key, JSON.stringify(value));
  } catch {
    // Leaving the page with unsaved text still asks first.
  }
}
