// The parts of a weapon that are easier to draw than to type.
import { Armoury } from "./armoury";
import { DragPlot, Drawing, PLOT_ASPECT, Point } from "./drag_plot";
import { listAt, numberAt, Path, Tree } from "./tree";

type Change = [Path, number];

function apply(armoury: Armoury, gesture: string, changes: Change[]): void {
  armoury.set(
    changes.map(([path, value]) => [path, Number(value.toPrecision(7)) || undefined]),
    gesture,
  );
}

/** Holds the points and the origin, with a degree as wide as it is high. */
function evenFrame(points: Point[]): Pick<Drawing, "low" | "high"> {
  const [xs, ys] = [0, 1].map((axis) => [0, ...points.map((point) => point[axis])]);
  const [bottom, top] = [Math.min(...ys), Math.max(...ys)];
  const half =
    1.3 * Math.max((top - bottom) / 2, Math.max(...xs.map(Math.abs)) / PLOT_ASPECT, 0.25);
  const middle = (top + bottom) / 2;
  return { low: [-half * PLOT_ASPECT, middle - half], high: [half * PLOT_ASPECT, middle + half] };
}

export function diamondPlot(armoury: Armoury, path: Path): DragPlot {
  const field = (corner: string): Path => [...path, `${corner}_degrees`];
  const cornersOf = (weapon: Tree): Point[] => {
    const [top, right, bottom, left, side] = ["top", "right", "bottom", "left", "side"].map(
      (name) => numberAt(weapon, field(name)),
    );
    return [
      [0, top],
      [right, side],
      [0, bottom],
      [left, side],
    ];
  };
  return new DragPlot("Recoil diamond", ["°", "°"], () => {
    const [line, ghost] = [cornersOf(armoury.current.edited), cornersOf(armoury.current.saved)];
    const moves: Record<string, (to: Point) => Change[]> = {
      top: ([, y]) => [[field("top"), Math.max(y, line[2][1])]],
      right: ([x, y]) => [
        [field("right"), Math.max(x, 0)],
        [field("side"), y],
      ],
      bottom: ([, y]) => [[field("bottom"), Math.min(y, line[0][1])]],
      left: ([x, y]) => [
        [field("left"), Math.min(x, 0)],
        [field("side"), y],
      ],
    };
    const handles = Object.entries(moves).map(([name, changes], n) => ({
      name: `The ${name} corner`,
      at: line[n],
      move: (to: Point) => apply(armoury, `diamond ${name}`, changes(to)),
    }));
    return { line, ghost, handles, isFilled: true, ...evenFrame([...line, ...ghost]) };
  });
}

/** A recoil pattern's kicks add up, so it is drawn as the path that they make. */
export function offsetsPlot(armoury: Armoury, path: Path, addsUp: boolean): DragPlot {
  const fields = (n: number): Path[] =>
    ["right_degrees", "up_degrees"].map((name) => [...path, n, name]);
  const pointsOf = (weapon: Tree): Point[] => {
    let [x, y] = [0, 0];
    return listAt(weapon, path).map((_, n) => {
      const [right, up] = fields(n).map((field) => numberAt(weapon, field));
      [x, y] = addsUp ? [x + right, y + up] : [right, up];
      return [x, y];
    });
  };
  return new DragPlot(addsUp ? "Recoil pattern" : "Spread pattern", ["°", "°"], () => {
    const [points, saved] = [pointsOf(armoury.current.edited), pointsOf(armoury.current.saved)];
    const handles = points.map((at, n) => ({
      name: `${addsUp ? "Round" : "Ray"} ${n + 1}`,
      at,
      move: (to: Point) => {
        const from = (addsUp && points[n - 1]) || [0, 0];
        apply(
          armoury,
          `${path} ${n}`,
          fields(n).map((field, axis) => [field, to[axis] - from[axis]]),
        );
      },
    }));
    const [line, ghost] = [points, saved].map((each): Point[] => (addsUp ? [[0, 0], ...each] : []));
    return { line, ghost, handles, isFilled: false, ...evenFrame([...points, ...saved]) };
  });
}

export function falloffPlot(armoury: Armoury, path: Path, unit: string): DragPlot {
  const fields = (n: number): Path[] => ["distance", "scale"].map((name) => [...path, n, name]);
  const pointsOf = (weapon: Tree): Point[] =>
    listAt(weapon, path).map((_, n) => fields(n).map((field) => numberAt(weapon, field)) as Point);
  return new DragPlot("Falloff curve", [` ${unit}`, "×"], () => {
    const [points, saved] = [pointsOf(armoury.current.edited), pointsOf(armoury.current.saved)];
    const [far, top] = [0, 1].map((axis) =>
      Math.max(1, ...[...points, ...saved].map((point) => point[axis])),
    );
    const high: Point = [1.5 * far, 1.2 * top];
    const handles = points.map((at, n) => ({
      name: `Point ${n + 1}`,
      at,
      move: ([distance, scale]: Point) => {
        const isInOrder =
          distance >= 0 &&
          distance > (points[n - 1]?.[0] ?? -1) &&
          distance < (points[n + 1]?.[0] ?? Infinity);
        apply(armoury, `${path} ${n}`, [
          [fields(n)[0], isInOrder ? distance : at[0]],
          [fields(n)[1], Math.max(scale, 0)],
        ]);
      },
    }));
    const [line, ghost] = [points, saved].map((each): Point[] =>
      each.length > 0 ? [[0, each[0][1]], ...each, [10 * high[0], each[each.length - 1][1]]] : [],
    );
    return { line, ghost, handles, isFilled: false, low: [0, 0], high };
  });
}
