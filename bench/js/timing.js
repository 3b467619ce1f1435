// The timer.

const ROUNDS = 300;
const BURST_MS = 0.5;

function millisecondsFor(work, count) {
  const start = performance.now();
  for (let left = count; left > 0; left--) work();
  return (performance.now() - start) / count;
}

/**
 * The fastest of many short bursts for each name, in about `milliseconds` and a quarter of that to warm each up.
 * They take turns, so that a busy spell slows all alike.
 */
export function nanoseconds(ways, milliseconds) {
  const timers = Object.entries(ways).map(([name, work]) => {
    let count = 1;
    for (const end = performance.now() + milliseconds / 4; performance.now() < end;) {
      if (millisecondsFor(work, count) * count < BURST_MS / 2) count *= 2;
    }
    return { name, work, count, best: Infinity };
  });
  const end = performance.now() + milliseconds;
  for (let round = 0; round < ROUNDS && (round < 3 || performance.now() < end); round++) {
    for (const timer of timers) timer.best = Math.min(timer.best, millisecondsFor(timer.work, timer.count));
  }
  return Object.fromEntries(timers.map(({ name, best }) => [name, best * 1e6]));
}
