// A small plot whose points are dragged, or moved with the arrow keys.
import { clamp, figure, svg } from "../dom";

export type Point = [number, number];

export interface Handle {
  name: string;
  at: Point;
  move(to: Point): void;
}

export interface Drawing {
  line: Point[];
  /** The line as it is saved. */
  ghost: Point[];
  isFilled: boolean;
  handles: Handle[];
  low: Point;
  high: Point;
}

const [WIDTH, HEIGHT] = [320, 150];
const MARGIN = { left: 34, right: 10, top: 10, bottom: 20 };
export const PLOT_ASPECT =
  (WIDTH - MARGIN.left - MARGIN.right) / (HEIGHT - MARGIN.top - MARGIN.bottom);

function tickStep(span: number, count: number): number {
  const power = 10 ** Math.floor(Math.log10(span / count));
  return power * ([1, 2, 5].find((factor) => factor * power * count >= span) ?? 10);
}

export class DragPlot {
  readonly element: SVGElement;
  private readonly picture = svg("g");
  private readonly knobs = svg("g");
  private drawing!: Drawing;
  private dragged: number | undefined;

  constructor(
    name: string,
    private readonly units: [string, string],
    private readonly draw: () => Drawing,
  ) {
    this.element = svg(
      "svg",
      {
        class: "plot",
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "group",
        "aria-label": name,
        onpointermove: (event: PointerEvent) => this.drag(event),
        onlostpointercapture: () => {
          this.dragged = undefined;
          this.show();
        },
      },
      this.picture,
      this.knobs,
    );
  }

  show(): void {
    // The axes hold still under a drag.
    this.drawing = {
      ...this.draw(),
      ...(this.dragged === undefined ? {} : { low: this.drawing.low, high: this.drawing.high }),
    };
    const { line, ghost, isFilled, handles } = this.drawing;
    const outline = (points: Point[], kind: string): SVGElement =>
      svg(isFilled ? "polygon" : "polyline", {
        class: kind,
        points: points.map((point) => this.pixelOf(point)).join(" "),
      });
    this.picture.replaceChildren(
      ...this.ticks(0),
      ...this.ticks(1),
      outline(ghost, "ghost"),
      outline(line, "line"),
    );
    if (this.knobs.children.length !== handles.length)
      this.knobs.replaceChildren(...handles.map((handle, n) => this.knob(handle.name, n)));
    handles.forEach(({ at }, n) =>
      this.knobs.children[n].setAttribute("transform", `translate(${this.pixelOf(at)})`),
    );
  }

  private knob(name: string, index: number): SVGElement {
    return svg(
      "circle",
      {
        r: 5,
        tabindex: 0,
        "aria-label": name,
        onpointerdown: (event: PointerEvent) => {
          this.dragged = index;
          this.element.setPointerCapture(event.pointerId);
        },
        onkeydown: (event: KeyboardEvent) => {
          const way = {
            ArrowLeft: [-1, 0],
            ArrowRight: [1, 0],
            ArrowUp: [0, 1],
            ArrowDown: [0, -1],
          }[event.key];
          if (!way) return;
          event.preventDefault();
          const { at } = this.drawing.handles[index];
          this.move(
            index,
            at.map(
              (value, axis) => value + way[axis] * this.grain(axis) * (event.shiftKey ? 10 : 1),
            ),
          );
        },
      },
      svg("title", {}, name),
    );
  }

  private drag(event: PointerEvent): void {
    if (this.dragged === undefined) return;
    const box = this.element.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top].map(
      (pixels) => (pixels * WIDTH) / box.width,
    );
    const { low, high } = this.drawing;
    const [from, to] = [this.pixelOf(low), this.pixelOf(high)];
    this.move(
      this.dragged,
      [x, y].map(
        (pixel, axis) =>
          low[axis] +
          (high[axis] - low[axis]) * clamp((pixel - from[axis]) / (to[axis] - from[axis]), 0, 1),
      ),
    );
  }

  /** To round numbers. A coordinate that has not moved keeps its own digits. */
  private move(index: number, to: number[]): void {
    const handle = this.drawing.handles[index];
    const rounded = to.map((value, axis) =>
      value === handle.at[axis]
        ? value
        : Number((Math.round(value / this.grain(axis)) * this.grain(axis)).toPrecision(6)),
    );
    handle.move(rounded as Point);
  }

  private grain(axis: number): number {
    return tickStep(this.drawing.high[axis] - this.drawing.low[axis], 200);
  }

  private pixelOf(point: Point): Point {
    const { low, high } = this.drawing;
    const [x, y] = point.map((value, axis) => (value - low[axis]) / (high[axis] - low[axis]));
    return [
      MARGIN.left + x * (WIDTH - MARGIN.left - MARGIN.right),
      HEIGHT - MARGIN.bottom - y * (HEIGHT - MARGIN.top - MARGIN.bottom),
    ];
  }

  private ticks(axis: 0 | 1): SVGElement[] {
    const { low, high } = this.drawing;
    const step = tickStep(high[axis] - low[axis], axis === 0 ? 6 : 4);
    const marks: SVGElement[] = [];
    for (let n = Math.ceil(low[axis] / step); n * step <= high[axis]; ++n) {
      const [[x1, y1], [x2, y2]] = [low, high].map((end) =>
        this.pixelOf(axis === 0 ? [n * step, end[1]] : [end[0], n * step]),
      );
      const place =
        axis === 0
          ? { x: x1, y: y1 + 14, "text-anchor": "middle" }
          : { x: x1 - 5, y: y1 + 3, "text-anchor": "end" };
      marks.push(
        svg("line", { x1, y1, x2, y2, class: n === 0 ? "axis" : "grid" }),
        svg("text", place, figure(n * step) + this.units[axis]),
      );
    }
    return marks;
  }
}
