// A workflow's graph as SVG, laid out by dagre, with the path that the run took.

import { graphlib, layout } from "@dagrejs/dagre";
import type { Graph } from "flowexpr";

import { type Child, html, svg } from "../dom.js";
import { heading } from "./result.js";

/** Laying out more steps and ways than this would hold up typing. */
const MOST_PARTS = 200;
const MOST_LETTERS = 36;
const [STEP_HEIGHT, LABEL_HEIGHT, MARGIN] = [44, 18, 6];

type Point = { x: number; y: number };
type Box = Point & { width: number; height: number };
/** A way's line, and the box of its label. */
type Route = Box & { points: Point[] };

function shortened(text: string): string {
  const letters = [...text.replace(/\s+/g, " ")];
  return letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS - 1).join("")}…` : letters.join("");
}

/** In the graph's monospaced font, where East Asian letters and emoji take two cells. */
function widthOf(text: string): number {
  return [...shortened(text)].reduce((width, letter) => width + (letter >= "\u2e80" ? 15 : 7.5), 0);
}

function frame({ x, y, width, height }: Box): SVGElement {
  return svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 7 });
}

function drawStep({ id, status }: Graph["steps"][number], box: Box): SVGElement {
  const name = svg("text", { x: box.x, y: box.y - 7, class: "name" }, shortened(id));
  const state = svg("text", { x: box.x, y: box.y + 10, class: "state" }, status);
  return svg("g", { class: `step ${status}` }, svg("title", {}, id), frame(box), name, state);
}

/** A line from the first point to the last, which bends towards the others. */
function curve(points: Point[]): string {
  const bends = points.slice(1, -1).map(({ x, y }, index) => {
    const next = points[index + 2];
    const end = index + 3 === points.length ? next : { x: (x + next.x) / 2, y: (y + next.y) / 2 };
    return `Q${x},${y} ${end.x},${end.y}`;
  });
  return `M${points[0].x},${points[0].y}${bends.join("")}`;
}

function drawWay({ from, to, jumps, taken }: Graph["ways"][number], route: Route): SVGElement {
  const [kind, label] = [taken ? "taken" : "untaken", jumps.join(", ")];
  return svg(
    "g",
    { class: `way ${kind}` },
    svg("title", {}, `${from} → ${to}${label && `: ${label}`}`),
    svg("path", { d: curve(route.points), "marker-end": `url(#${kind})` }),
    label !== "" && svg("g", {}, frame(route), svg("text", { x: route.x, y: route.y }, shortened(label))),
  );
}

function arrowhead(id: string): SVGElement {
  const size = { markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse" };
  return svg("marker", { id, ...size, refX: 8, refY: 4.5, orient: "auto" }, svg("path", { d: "M0,0L9,4.5L0,9z" }));
}

/** The top left corner and the size of all `parts`. dagre's own leave out the bends of lines. */
function extent(parts: (Point & Partial<Box>)[]): Box {
  const [least, most] = [
    { x: Infinity, y: Infinity },
    { x: -Infinity, y: -Infinity },
  ];
  for (const { x, y, width = 0, height = 0 } of parts) {
    [least.x, least.y] = [Math.min(least.x, x - width / 2 - MARGIN), Math.min(least.y, y - height / 2 - MARGIN)];
    [most.x, most.y] = [Math.max(most.x, x + width / 2 + MARGIN), Math.max(most.y, y + height / 2 + MARGIN)];
  }
  return { ...least, width: most.x - least.x, height: most.y - least.y };
}

function drawing({ steps, ways }: Graph): SVGElement {
  // dagre keeps nodes in plain objects, so it gets numbers in place of the user's ids.
  const keys = new Map(steps.map(({ id }, index) => [id, String(index)]));
  const plan = new graphlib.Graph({ multigraph: true }).setGraph({ ranksep: 36, nodesep: 36 });
  const boxes = steps.map(({ id }) => ({ width: Math.max(104, widthOf(id) + 28), height: STEP_HEIGHT }) as Box);
  boxes.forEach((box, index) => plan.setNode(String(index), box));
  const routes = ways.map(({ from, to, jumps }, index) => {
    const label = jumps.length ? { width: widthOf(jumps.join(", ")) + 8, height: LABEL_HEIGHT, labelpos: "c" } : {};
    plan.setEdge(keys.get(from)!, keys.get(to)!, label, String(index));
    return label as unknown as Route;
  });
  // It writes the positions into the boxes and the routes.
  layout(plan);
  const { x, y, width, height } = extent([
    ...boxes,
    ...routes.filter(({ width }) => width),
    ...routes.flatMap(({ points }) => points),
  ]);
  const taken = ways.filter(({ taken }) => taken).map(({ from, to }) => `${from} to ${to}`);
  const description = `The workflow's graph. Ways taken: ${taken.join(", ") || "none"}.`;
  return svg(
    "svg",
    { width, viewBox: `${x} ${y} ${width} ${height}`, role: "img", "aria-label": description },
    svg("defs", {}, arrowhead("taken"), arrowhead("untaken")),
    ...ways.map((way, index) => drawWay(way, routes[index])),
    ...steps.map((step, index) => drawStep(step, boxes[index])),
  );
}

export function graphView(graph?: Graph): Child[] {
  if (!graph?.steps.length) return [];
  if (graph.steps.length + graph.ways.length > MOST_PARTS) {
    return [
      heading("Graph"),
      html("p", "body none", `It has more than ${MOST_PARTS} steps and ways, too many to draw.`),
    ];
  }
  const legend = [html("span", "legend taken", "taken"), html("span", "legend", "not taken")];
  return [heading("Graph", ...legend), html("div", "body", drawing(graph))];
}
