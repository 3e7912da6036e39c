// The match, a second at a time. Only the seconds near the playhead are kept.
import { Blast, call, Footage, StageData, TimedPoint, Triple } from "../api";

export interface Reel {
  /** Null if no tick of the recording succeeded. */
  stage: StageData | null;
  footage: Footage;
  /** Their times count from the reel's start. */
  flights: TimedPoint[][];
  blasts: Blast[];
  tracers: { shot: number; from: Triple; to: Triple }[];
}

const KEPT_REELS = 6;
const reels = new Map<number, Promise<Reel>>();

export function loadReel(second: number): Promise<Reel> {
  const reel = reels.get(second) ?? call<Reel>("reel", { second });
  reels.delete(second);
  reels.set(second, reel);
  if (reels.size > KEPT_REELS) reels.delete(reels.keys().next().value as number);
  return reel;
}

/** A recording does not say what its unit is, so this takes the usual one that makes a player nearest to 1.8 m. */
export function metreIn(footage: Footage): number | undefined {
  const sizes = footage.bodies
    .filter((body) => body.parts.some((part) => part.role === "hitbox"))
    .map((body) => Math.max(...body.max.map((high, axis) => high - body.min[axis])))
    .sort((a, b) => a - b);
  if (sizes.length === 0) return undefined;
  const ratio = (metre: number): number =>
    Math.abs(Math.log(sizes[sizes.length >> 1] / (1.8 * metre)));
  return [1, 8, 1 / 0.0254, 100].sort((a, b) => ratio(a) - ratio(b))[0];
}
