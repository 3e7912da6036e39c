// The trigger. The engine says what each round did, where the camera goes, and when the next is ready.
import { latestOnly, Offset, ShotScene } from "../api";
import { clamp } from "../dom";
import { Armoury } from "./armoury";

/** Evenly spaced over `seconds`. */
interface CameraPath {
  seconds: number;
  recoil: Offset[];
  given_back: Offset[];
}

export interface FiredShot extends ShotScene {
  has_path: boolean;
  state: string;
  camera?: CameraPath;
  seconds_to_next: number;
  rounds_left?: number;
}

export interface Preview extends ShotScene {
  assist: string;
  look_scale: number;
  circles?: Record<string, number>;
}

const MOST_LATE_SECONDS = 0.03;

export function now(): number {
  return performance.now() / 1000;
}

function sample(path: Offset[], fraction: number): Offset {
  const place = clamp(fraction, 0, 1) * (path.length - 1);
  const [before, after] = [path[Math.floor(place)], path[Math.ceil(place)]];
  return before.map((degrees, axis) => degrees + (after[axis] - degrees) * (place % 1)) as Offset;
}

export interface GunEvents {
  /** The fields of a shot that are the player's and the world's. */
  circumstances(): object;
  fired(shot: FiredShot): void;
  previewed(preview: Preview | undefined): void;
}

export class Gun {
  roundsLeft: number | undefined;
  private isHeld = false;
  private isFiring = false;
  private id = 0;
  private round = 0;
  private state = "";
  private dueTime = 0;
  /** How far the gun's clock is behind. */
  private lostSeconds = 0;
  private kick: { path: CameraPath; time: number; givenBack: Offset } | undefined;
  private previewed = "";

  constructor(
    private readonly armoury: Armoury,
    private readonly events: GunEvents,
  ) {}

  /** It waits for a round that is late, so that a slow machine shows a burst's true pattern. */
  get time(): number {
    const time = now() - this.lostSeconds;
    return this.isFiring ? Math.min(time, this.dueTime) : time;
  }

  get isRecovering(): boolean {
    return this.kick !== undefined;
  }

  get isReloading(): boolean {
    return this.roundsLeft === 0 && this.time < this.dueTime;
  }

  /** Full, at rest and ready. */
  reset(): void {
    Object.assign(this, {
      round: 0,
      state: "",
      dueTime: this.time,
      kick: undefined,
      roundsLeft: undefined,
    });
  }

  hold(isHeld: boolean): void {
    this.isHeld = isHeld;
    if (!isHeld || this.isFiring) return;
    this.dueTime = Math.max(this.dueTime, this.time);
    this.isFiring = true;
    void this.fireWhileHeld().finally(() => (this.isFiring = false));
  }

  get recoil(): Offset {
    return this.kick
      ? sample(this.kick.path.recoil, (this.time - this.kick.time) / this.kick.path.seconds)
      : [0, 0];
  }

  /** How much of the player's pull the camera has returned since this was last asked. */
  takeGivenBack(): Offset {
    if (!this.kick) return [0, 0];
    const fraction = (this.time - this.kick.time) / this.kick.path.seconds;
    const [before, after] = [this.kick.givenBack, sample(this.kick.path.given_back, fraction)];
    this.kick = fraction < 1 ? { ...this.kick, givenBack: after } : undefined;
    return [after[0] - before[0], after[1] - before[1]];
  }

  /** Asks again where a shot would land, if anything has changed. */
  readonly preview = latestOnly(async () => {
    const { time } = this;
    const circumstances = this.events.circumstances();
    const question = JSON.stringify([circumstances, this.armoury.current.fitted, this.recoil]);
    if (question === this.previewed) return;
    this.previewed = question;
    this.events.previewed(
      await this.armoury.ask<Preview>("preview", {
        ...circumstances,
        id: this.id + 1,
        time,
        state: this.state,
      }),
    );
  });

  private async fireWhileHeld(): Promise<void> {
    do {
      while (this.time < this.dueTime) {
        await new Promise((resume) =>
          setTimeout(resume, Math.min(1000 * (this.dueTime - this.time), 20)),
        );
        if (!this.isHeld) return;
      }
      const time = this.dueTime;
      this.lostSeconds = Math.max(this.lostSeconds, now() - time - MOST_LATE_SECONDS);
      const { state, round } = this;
      const shot = await this.armoury.ask<FiredShot>("fire", {
        ...this.events.circumstances(),
        id: ++this.id,
        time,
        state,
        round,
      });
      if (!shot) return;
      this.round = round + 1;
      this.state = shot.state;
      this.dueTime = time + shot.seconds_to_next;
      this.roundsLeft = shot.rounds_left;
      this.kick = shot.camera && { path: shot.camera, time, givenBack: [0, 0] };
      this.events.fired(shot);
    } while (this.isHeld);
  }
}
