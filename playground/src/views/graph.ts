// A workflow's graph as SVG, with the path that the run took, in a frame that scrolls and zooms.

import { button, fill, html, svg } from "../dom.js";
import type { Played } from "../engine/answers.js";
import type { Box, Drawing, Point } from "../engine/layout.js";
import { heading } from "./result.js";

/** A graph shrinks to its frame only as far as this, at which its text can still be read. */
const LEAST_OWN_SCALE = 0.85;
const [LEAST_SCALE, MOST_SCALE, ZOOM] = [0.02, 3, 1.4];

function frame({ x, y, width, height }: Box): SVGElement {
  return svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 7 });
}

function lines({ x, y, lines }: Box, lineHeight: number): SVGElement[] {
  return lines.map((line, index) => svg("text", { x, y: y + (index - (lines.length - 1) / 2) * lineHeight }, line));
}

function drawStep({ id, status, box }: Drawing["steps"][number], lineHeight: number): SVGElement {
  const name = lines(box, lineHeight);
  const state = svg("g", { class: "state" }, name.pop());
  return svg(
    "g",
    { class: `step ${status}` },
    svg("title", {}, id),
    frame(box),
    svg("g", { class: "name" }, ...name),
    state,
  );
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

function drawWay({ from, to, jumps, taken, points, label }: Drawing["ways"][number], lineHeight: number): SVGElement {
  const kind = taken ? "taken" : "untaken";
  return svg(
    "g",
    { class: `way ${kind}` },
    svg("title", {}, `${from} → ${to}${label ? `: ${jumps.join(", ")}` : ""}`),
    svg("path", { d: curve(points), "marker-end": `url(#${kind})` }),
    label && svg("g", { class: "label" }, frame(label), ...lines(label, lineHeight)),
  );
}

function arrowhead(id: string): SVGElement {
  const size = { markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse" };
  return svg("marker", { id, ...size, refX: 8, refY: 4.5, orient: "auto" }, svg("path", { d: "M0,0L9,4.5L0,9z" }));
}

function draw({ extent: { x, y, width, height }, lineHeight, steps, ways }: Drawing): SVGElement {
  const taken = ways.filter(({ taken }) => taken).map(({ from, to }) => `${from} to ${to}`);
  const description = `The workflow's graph. Ways taken: ${taken.join(", ") || "none"}.`;
  return svg(
    "svg",
    { viewBox: `${x} ${y} ${width} ${height}`, role: "img", "aria-label": description },
    svg("defs", {}, arrowhead("taken"), arrowhead("untaken")),
    ...ways.map((way) => drawWay(way, lineHeight)),
    ...steps.map((step) => drawStep(step, lineHeight)),
  );
}

/** The zoom and the scroll position outlast each run. */
export class GraphView {
  readonly #section: HTMLElement;
  readonly #frame = Object.assign(html("div", "body frame"), { tabIndex: 0, role: "group", ariaLabel: "Graph" });
  #drawn?: { picture: SVGElement; extent: Drawing["extent"] };
  /** The scale that the user has chosen. */
  #scale?: number;

  constructor(section: HTMLElement) {
    const zoom = (ariaLabel: string, sign: string, factor: number) =>
      Object.assign(
        button("", () => this.#zoom(factor), sign),
        { ariaLabel, title: ariaLabel },
      );
    const buttons = [zoom("Zoom out", "−", 1 / ZOOM), zoom("Zoom in", "+", ZOOM), button("", () => this.#fit(), "Fit")];
    const legend = [html("span", "legend taken", "taken"), html("span", "legend", "not taken")];
    this.#section = fill(section, heading("Graph", ...legend, html("span", "buttons", ...buttons)), this.#frame);
  }

  reset(): void {
    this.#scale = this.#drawn = undefined;
  }

  show(drawing: Played["drawing"]): void {
    this.#section.hidden = drawing === undefined;
    const isFirst = this.#drawn === undefined;
    this.#drawn = typeof drawing === "object" ? { picture: draw(drawing), extent: drawing.extent } : undefined;
    this.#resize();
    fill(this.#frame, this.#drawn?.picture ?? html("p", "none", "It has too many steps and ways to draw."));
    if (isFirst && typeof drawing === "object")
      this.#centre((drawing.steps[0].box.x - drawing.extent.x) / drawing.extent.width, 0);
  }

  #resize(): void {
    if (!this.#drawn) return;
    const { width } = this.#drawn.extent;
    this.#drawn.picture.style.width =
      this.#scale === undefined ? `clamp(${width * LEAST_OWN_SCALE}px, 100%, ${width}px)` : `${width * this.#scale}px`;
  }

  /** Scrolls to a point that is given as parts of the whole width and height. */
  #centre(x: number, y: number): void {
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = this.#frame;
    this.#frame.scrollTo(x * scrollWidth - clientWidth / 2, y * scrollHeight - clientHeight / 2);
  }

  #zoom(factor: number): void {
    if (!this.#drawn) return;
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = this.#frame;
    const scale = this.#drawn.picture.getBoundingClientRect().width / this.#drawn.extent.width;
    this.#scale = Math.min(Math.max(scale * factor, LEAST_SCALE), MOST_SCALE);
    this.#resize();
    this.#centre((scrollLeft + clientWidth / 2) / scrollWidth, (scrollTop + clientHeight / 2) / scrollHeight);
  }

  #fit(): void {
    if (!this.#drawn) return;
    const { maxHeight, paddingLeft, paddingTop } = getComputedStyle(this.#frame);
    const width = this.#frame.offsetWidth - 2 * parseFloat(paddingLeft);
    const height = Math.floor(parseFloat(maxHeight)) - 2 * parseFloat(paddingTop) - 1;
    this.#scale = Math.min(width / this.#drawn.extent.width, height / this.#drawn.extent.height, 1);
    this.#resize();
  }
}
