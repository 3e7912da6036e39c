// What the program answers. Lengths and axes are the game's own.

export type Triple = [number, number, number];
/** Degrees right and up. */
export type Offset = [number, number];
/** The bytes of a typed array, in base64. */
export type Packed = string;

export interface StageData {
  z_up: boolean;
  left_handed: boolean;
  level: string;
  see_through: string[];
}

export interface MeshData {
  positions: Packed;
  indices: Packed;
  material_indices: Packed;
  materials: string[];
}

/** A mesh, a box (no radius), a sphere (no `half`), or a capsule whose ends are at plus and minus `half`. */
export interface PartData {
  role: "hitbox" | "obstacle" | "volume" | "cosmetic";
  critical: boolean;
  zone: string;
  material: string;
  mesh?: string;
  half?: Triple;
  radius?: number;
}

export interface BodyData {
  parts: PartData[];
  min: Triple;
  max: Triple;
}

export interface Take {
  entity: number;
  team: number;
  body: number;
  eye: Triple;
  disabled_parts: number[];
  first_frame: number;
  frames: number;
  /** Seven numbers for the entity and for each part, for each frame; one frame's if it is still. */
  poses: Packed;
}

export interface Footage {
  frames: number;
  bodies: BodyData[];
  takes: Take[];
}

export interface TimedPoint {
  seconds: number;
  position: Triple;
}

export interface Blast extends TimedPoint {
  radius: number;
}

export interface Hit extends TimedPoint {
  entity: number;
  part: number;
}

export interface Damage {
  entity: number;
  part: number;
  amount: number;
  critical: boolean;
  seconds: number;
}

export interface ShotScene {
  origin: Triple;
  direction: Triple;
  paths: TimedPoint[][];
  hits: Hit[];
  damage: Damage[];
  blasts: Blast[];
}

export interface FieldGuide {
  name: string;
  type: "float" | "uint32" | "bool" | "enum" | "string" | "message";
  shape: "one" | "list" | "map";
  optional: boolean;
  exclusive: boolean;
  help: string;
  /** `L` stands for the game's unit of length. */
  unit: string;
  message?: string;
  choices?: string[];
  low?: number;
  above_low?: boolean;
  high?: number;
  default?: number;
}

export interface RangeOpening {
  mode: "range";
  fields: Record<string, FieldGuide[]>;
  unit: string;
  metre: number;
  assumed_rounds_per_minute: number;
  stage: StageData;
  eye: Triple;
  heading_degrees: number;
  dummies: string[];
  part_names: string[];
  loop_seconds: number;
  footage: Footage;
}

export interface PlayerRow {
  player: number;
  team: number;
  shots: number;
  accuracy: number;
  criticals: number;
  damage: number;
  least_interval_ms: number | null;
  rewind_ms: number;
  muzzle_distance: number | null;
  aim_snaps: number;
  flags: Record<string, number>;
}

export interface WatchOpening {
  mode: "watch";
  name: string;
  files: string[];
  notes: string[];
  from_time: number;
  to_time: number;
  /** In the order of a shot's bits. */
  flags: { key: string; evidence: string }[];
  players: PlayerRow[];
  shots: { seconds: Packed; shooters: Packed; outcomes: Packed; flags: Packed };
}

export type Opening = RangeOpening | WatchOpening;

/** The program's own words for what is wrong with a call. */
export class Refusal extends Error {}

export async function call<Answer>(name: string, body: object = {}): Promise<Answer> {
  const response = await fetch(name, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("salvo does not answer. If it was started again, open its new address.");
  });
  if (response.ok) return (await response.json()) as Answer;
  if (response.status !== 400) throw new Error(await response.text());
  throw new Refusal(((await response.json()) as { error: string }).error);
}

export function unpack(packed: Packed): ArrayBuffer {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; ++n) bytes[n] = text.charCodeAt(n);
  return bytes.buffer;
}

/** Runs `task` now, or once more when its current run ends. So only the newest wish is served. */
export function latestOnly(task: () => Promise<void>): () => void {
  let isRunning = false;
  let isWanted = false;
  const run = async (): Promise<void> => {
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
  return () => {
    isWanted = true;
    if (!isRunning) void run();
  };
}
