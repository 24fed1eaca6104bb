// Things that wait, under a key, for a later record to claim them.

// Keeps the search short when a load test sends the same request thousands of times.
const MOST_FOR_A_KEY = 64;

export class Waiting {
  #byKey = new Map();

  add(key, value) {
    if (!this.#byKey.has(key)) this.#byKey.set(key, []);
    if (this.#byKey.get(key).push(value) > MOST_FOR_A_KEY) this.#byKey.get(key).shift();
  }

  /** Removes and gives the latest that fits. */
  take(key, fits) {
    const values = this.#byKey.get(key) ?? [];
    const place = values.findLastIndex(fits);
    return place < 0 ? null : values.splice(place, 1)[0];
  }
}
