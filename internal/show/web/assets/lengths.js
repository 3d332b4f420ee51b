// Single waits, cut to a range, and the distribution of their lengths.

// waitsIn returns the waits that touch a range, cut to it as the command line would.
function waitsIn(from, to) {
  const waits = [];
  for (const entry of model.wait_list) {
    const [lock, instance, goroutine, start, extent, length, weight, waiter, holder, uncut, open] = entry;
    const inside = Math.min(to, start + extent) - Math.max(from, start);
    if (inside < 0 || (inside === 0 && extent > 0)) {
      continue;
    }
    const wait = { lock: model.texts[lock], instance: model.texts[instance], goroutine, waiter, holder };
    wait.start = Math.max(from, start);
    wait.end = wait.start + inside;
    wait.isCut = inside < extent;
    wait.length = wait.isCut ? Math.min(length, inside) : length;
    wait.weight = weight < 0 && wait.isCut ? (-weight * inside) / extent : Math.abs(weight);
    wait.uncut = uncut || (wait.length < length ? length : 0);
    wait.isOpen = open === 1;
    waits.push(wait);
  }
  return waits;
}

// bucketOf is that of the command line's histograms: 16 to each power of two.
function bucketOf(nanos) {
  const shift = Math.max(0, Math.floor(nanos).toString(2).length - 5);
  return 16 * shift + Math.floor(nanos / 2 ** shift);
}

// spreadOf returns the count and the quantiles of waits.
function spreadOf(waits) {
  const total = sum(waits, (wait) => wait.weight);
  const max = waits.reduce((longest, wait) => Math.max(longest, wait.length), 0);
  const buckets = [...Map.groupBy(waits, (wait) => bucketOf(wait.length))].sort(([a], [b]) => a - b);
  function quantile(q) {
    if (q * total > total - 1) {
      return max;
    }
    let seen = 0;
    for (const [, members] of buckets) {
      const weight = sum(members, (wait) => wait.weight);
      seen += weight;
      if (seen >= q * total) {
        return Math.round(sum(members, (wait) => wait.weight * wait.length) / weight);
      }
    }
    return max;
  }
  return { count: Math.round(total), p50_ns: quantile(0.5), p99_ns: quantile(0.99), max_ns: max };
}

// octaveOf returns the n for which a length is from 2 ** (n - 1) up to 2 ** n.
function octaveOf(wait) {
  return Math.floor(wait.length).toString(2).length;
}

// histogram draws the lengths of a lock's waits, over the octaves from low to high.
function histogram(name, waits, low, high) {
  const width = 110;
  const height = 23;
  const step = width / (high - low + 1);
  const octaves = [...Map.groupBy(waits, octaveOf)].map(([n, members]) => [n, sum(members, (wait) => wait.weight)]);
  const peak = Math.max(1, ...octaves.map(([, weight]) => weight));
  function column([n, weight]) {
    const tall = Math.max(2, (height * weight) / peak);
    const shape = { x: (n - low) * step, y: height - tall, width: Math.max(1, step - 1), height: tall };
    const tip = () => `${plural(weight, "wait")} of ${duration(2 ** (n - 1))} to ${duration(2 ** n)}`;
    return svg("rect", { ...shape, style: { fill: colorOf(name) }, tip });
  }
  const floor = svg("line", { class: "grid", x2: width, y1: height, y2: height });
  const attributes = { class: "histogram", role: "img", "aria-label": `Lengths of the waits for ${name}` };
  return svg("svg", attributes, floor, octaves.map(column));
}
