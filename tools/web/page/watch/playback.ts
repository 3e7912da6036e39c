// The match at one time, in 3D.
import { latestOnly } from "../api";
import { clamp } from "../dom";
import { palette, teamColour } from "../palette";
import { Figure, Figures } from "../scene/figures";
import { Overlay } from "../scene/overlay";
import { flownPart } from "../scene/paths";
import { Stage } from "../scene/stage";
import { loadReel, metreIn, Reel } from "./reels";
import { Shots } from "./shots";

const FADE_SECONDS = 0.5;

export function drawPlayerIds(overlay: Overlay, figures: Figure[], flagged: Set<number>): void {
  for (const figure of figures.filter((each) => each.isPlayer)) {
    const { entity, team } = figure.take;
    overlay.label(
      figure.top(),
      `${flagged.has(entity) ? "⚑ " : ""}${entity}`,
      flagged.has(entity) ? palette.critical : teamColour(team),
      12,
      [0, -11],
    );
  }
}

export class Playback {
  /** From the start of the recording. */
  seconds = 0;
  speed = 1;
  isPlaying = false;
  private shown: { second: number; reel: Reel; figures: Figures } | undefined;
  private metre: number | undefined;
  private lastFrame = 0;

  constructor(
    private readonly stage: Stage,
    private readonly shots: Shots,
    readonly duration: number,
  ) {}

  get figures(): Figures | undefined {
    return this.shown?.figures;
  }

  /** Whether the picture is of the time that was asked for. */
  get isCurrent(): boolean {
    return this.shown?.second === Math.floor(this.seconds);
  }

  seek(seconds: number): void {
    this.seconds = clamp(seconds, 0, this.duration);
    if (this.isCurrent) this.stage.redraw();
    else this.loadSoon();
  }

  play(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    this.lastFrame = performance.now();
    this.seek(isPlaying && this.seconds >= this.duration ? 0 : this.seconds);
  }

  async load(): Promise<void> {
    const second = Math.floor(this.seconds);
    if (this.isCurrent) return;
    const reel = await loadReel(second);
    this.metre ??= metreIn(reel.footage);
    if (reel.stage) await this.stage.show(reel.stage, this.metre ?? 1);
    if (this.shown) this.stage.world.remove(this.shown.figures.group);
    this.shown = { second, reel, figures: new Figures(reel.footage, this.stage) };
    this.stage.world.add(this.shown.figures.group);
    this.shown.figures.pose(this.seconds - second);
    this.stage.redraw();
    if (this.isPlaying) void loadReel(second + 1);
  }

  private readonly loadSoon = latestOnly(() => this.load());

  pose(): void {
    const frame = performance.now();
    if (this.isPlaying) {
      this.seek(
        this.seconds +
          (this.isCurrent ? (Math.min(frame - this.lastFrame, 250) / 1000) * this.speed : 0),
      );
      this.isPlaying = this.seconds < this.duration;
    }
    this.lastFrame = frame;
    this.shown?.figures.pose(this.seconds - this.shown.second);
  }

  annotate(overlay: Overlay): void {
    if (!this.shown) return;
    const { stage } = this;
    const { reel, second } = this.shown;
    const within = this.seconds - second;
    for (const { shot, from, to } of reel.tracers) {
      const age = this.seconds - this.shots.seconds[shot];
      if (age < -1e-3) continue;
      const isHit = this.shots.outcomes[shot] > 0;
      overlay.fading((isHit ? 1 : 0.6) * (1 - age / FADE_SECONDS), () => {
        overlay.line(
          [stage.place(from), stage.place(to)],
          isHit ? this.shots.colourOf(shot) : "#fff",
          isHit ? 2 : 1,
        );
        overlay.dot(stage.place(to), isHit ? 3.5 : 2, isHit ? this.shots.colourOf(shot) : "#fff");
      });
    }
    for (const path of reel.flights) {
      const points = flownPart(
        stage,
        path.filter((point) => point.seconds > within - FADE_SECONDS),
        within,
      );
      if (points.length > 1) overlay.line(points, palette.green, 1);
      if (points.length > 0 && path[path.length - 1].seconds >= within)
        overlay.dot(points[points.length - 1], 2.5, palette.green);
    }
    for (const { position, radius, seconds } of reel.blasts) {
      if (within >= seconds)
        overlay.blast(
          stage.place(position),
          radius / stage.metre,
          (within - seconds) / FADE_SECONDS,
        );
    }
  }
}
