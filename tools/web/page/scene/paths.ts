import { Vector3 } from "three";
import { TimedPoint } from "../api";
import { Stage } from "./stage";

/** The part of a path that has been flown so long after its launch. */
export function flownPart(stage: Stage, path: TimedPoint[], seconds: number): Vector3[] {
  const points = path
    .filter((point) => point.seconds <= seconds)
    .map((point) => stage.place(point.position));
  const [last, next] = [path[points.length - 1], path[points.length]];
  if (!last || !next) return points;
  const fraction = (seconds - last.seconds) / (next.seconds - last.seconds);
  return [...points, stage.place(last.position).lerp(stage.place(next.position), fraction)];
}
