// Places the steps and ways of a graph, with dagre.

import { graphlib, layout } from "@dagrejs/dagre";
import type { Graph } from "flowexpr";

/** dagre's time grows much faster than the graph. */
const MOST_PARTS = 600;
const [LINE_LETTERS, MOST_LINES] = [30, 6];
const [LINE_HEIGHT, MARGIN, LOOP] = [16, 6, 28];

export type Point = { x: number; y: number };
/** Its point is its middle. */
export type Box = Point & { width: number; height: number; lines: string[] };

export interface Drawing {
  /** The top left corner and the size of the whole. */
  extent: Omit<Box, "lines">;
  lineHeight: number;
  /** The last line of a step's box tells how it ran. */
  steps: (Graph["steps"][number] & { box: Box })[];
  ways: (Graph["ways"][number] & { points: Point[]; label?: Box })[];
}

/** A line ends at a space, or else after a dot, or else where it is full. */
const LINE = new RegExp(`\\S.{0,${LINE_LETTERS - 1}}(?= |$)|\\S{1,${LINE_LETTERS - 1}}\\.|\\S{${LINE_LETTERS}}`, "gu");

/** Breaks `text` into lines. A very long one loses its middle, since conditions often differ only at their ends. */
function wrapped(text: string): string[] {
  const lines: string[] = text.replace(/\s+/g, " ").match(LINE) ?? [];
  return lines.length > MOST_LINES
    ? [...lines.slice(0, MOST_LINES / 2), "…", ...lines.slice(1 - MOST_LINES / 2)]
    : lines;
}

/** In the graph's monospaced font, East Asian letters and emoji take two cells. */
function widthOf(line: string): number {
  return [...line].reduce((width, letter) => width + (letter >= "\u2e80" ? 15 : 7.5), 0);
}

function boxFor(lines: string[], padding: number, leastWidth = 0): Box {
  const width = lines.reduce((most, line) => Math.max(most, widthOf(line) + 4 * padding), leastWidth);
  return { x: 0, y: 0, width, height: lines.length * LINE_HEIGHT + 2 * padding, lines };
}

/** dagre's own extent leaves out the bends of lines. */
function extentOf(parts: (Point & Partial<Box>)[]): Drawing["extent"] {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width = 0, height = 0 } of parts) {
    [left, top] = [Math.min(left, x - width / 2 - MARGIN), Math.min(top, y - height / 2 - MARGIN)];
    [right, bottom] = [Math.max(right, x + width / 2 + MARGIN), Math.max(bottom, y + height / 2 + MARGIN)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

export function layOut(graph: Graph): Drawing | "too large" {
  if (graph.steps.length + graph.ways.length > MOST_PARTS) return "too large";
  const plan = new graphlib.Graph({ multigraph: true }).setGraph({ ranksep: 36, nodesep: 36 });
  // dagre keeps nodes in plain objects, so it gets numbers in place of the user's ids.
  const keys = new Map(graph.steps.map(({ id }, index) => [id, String(index)]));
  const steps = graph.steps.map((step, index) => {
    const { id, status, runs } = step;
    const box = boxFor([...wrapped(id), runs > 1 ? `${status}, ${runs} runs` : status], 6, 104);
    plan.setNode(String(index), box);
    return { ...step, box };
  });
  const routes = graph.ways.map(({ from, to, jumps }, index) => {
    // The weight keeps the plain order of the steps in a straight line, with the jumps beside it.
    const route: object = jumps.length ? { ...boxFor(jumps.flatMap(wrapped), 1), labelpos: "c" } : { weight: 8 };
    plan.setEdge(keys.get(from)!, keys.get(to)!, route, String(index));
    return route as Box & { points: Point[] };
  });
  // It writes the positions into the boxes and the routes.
  layout(plan);
  const loopEnds = new Map<Box, number>();
  const ways = graph.ways.map((way, index) => {
    const { points, ...label } = routes[index];
    if (way.from === way.to) {
      // dagre leaves room to the right of the step, but its line there is no loop.
      const { box } = steps[Number(keys.get(way.from))];
      const side = box.x + box.width / 2;
      const reach = (loopEnds.get(box) ?? side) + LOOP;
      const corners = [
        [side, -8],
        [reach, -16],
        [reach, 16],
        [side, 8],
      ];
      points.splice(0, Infinity, ...corners.map(([x, down]) => ({ x, y: box.y + down })));
      [label.x, label.y] = [reach + 2 + label.width / 2, box.y];
      loopEnds.set(box, reach + (label.width ?? 0));
    }
    return { ...way, points, label: way.jumps.length ? label : undefined };
  });
  const parts = [
    ...steps.map(({ box }) => box),
    ...ways.flatMap(({ points, label }) => (label ? [label, ...points] : points)),
  ];
  return { extent: extentOf(parts), lineHeight: LINE_HEIGHT, steps, ways };
}
