// A lane of shots for each player, over a window of time that follows the playhead.
import { PlayerRow } from "../api";
import { clamp, freshContext, html } from "../dom";
import { fontFamily, palette, teamColour } from "../palette";
import { clockText, Shots } from "./shots";

const [LABEL_WIDTH, RULER_HEIGHT, LANE_HEIGHT] = [58, 18, 14];
const MOST_LANES = 256;
const REACH_PIXELS = 5;
const RULER_STEPS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 600, 1800, 3600];

export interface LaneEvents {
  seek(seconds: number): void;
  pick(shot: number): void;
}

export class Lanes {
  readonly element: HTMLElement;
  private readonly canvas = html("canvas", {
    id: "lanes",
    role: "img",
    "aria-label": "Each player's shots in time. N and P step through them.",
  });
  private players: PlayerRow[] = [];
  private from = 0;
  private span: number;
  private playhead = 0;
  private picked: number | undefined;

  constructor(
    private readonly shots: Shots,
    private readonly duration: number,
    events: LaneEvents,
  ) {
    this.span = clamp(duration, 0.1, 20);
    this.element = html("div", { id: "lane-box" }, this.canvas);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    let isScrubbing = false;
    this.canvas.addEventListener("pointerdown", (event) => {
      const shot = this.shotNear(event);
      isScrubbing = shot === undefined;
      this.canvas.setPointerCapture(event.pointerId);
      if (shot === undefined) events.seek(this.secondsAt(event.offsetX));
      else events.pick(shot);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      if (isScrubbing && event.buttons === 1) events.seek(this.secondsAt(event.offsetX));
      this.canvas.classList.toggle("over-shot", this.shotNear(event) !== undefined);
    });
  }

  order(players: PlayerRow[]): void {
    this.players = players.slice(0, MOST_LANES);
    this.canvas.style.height = `${RULER_HEIGHT + Math.max(this.players.length, 1) * LANE_HEIGHT}px`;
    this.draw();
  }

  /** About the playhead. */
  zoom(factor: number): void {
    const span = clamp(this.span * factor, 0.1, Math.max(this.duration, 0.1));
    this.from = this.playhead - ((this.playhead - this.from) * span) / this.span;
    this.span = span;
    this.show(this.playhead, this.picked);
  }

  show(playhead: number, picked: number | undefined): void {
    if (playhead < this.from || playhead > this.from + this.span)
      this.from = playhead - this.span / 4;
    this.from = clamp(this.from, 0, Math.max(this.duration - this.span, 0));
    this.playhead = playhead;
    this.picked = picked;
    this.draw();
  }

  private get width(): number {
    return Math.max(this.canvas.clientWidth - LABEL_WIDTH - 8, 1);
  }

  private secondsAt(x: number): number {
    return this.from + clamp((x - LABEL_WIDTH) / this.width, 0, 1) * this.span;
  }

  private xOf(seconds: number): number {
    return LABEL_WIDTH + ((seconds - this.from) / this.span) * this.width;
  }

  private shotNear({ offsetX, offsetY }: PointerEvent): number | undefined {
    const { shots } = this;
    const player = this.players[Math.floor((offsetY - RULER_HEIGHT) / LANE_HEIGHT)]?.player;
    const gap = (shot: number): number => Math.abs(this.xOf(shots.seconds[shot]) - offsetX);
    const next = shots.firstFrom(this.secondsAt(offsetX));
    const isOwnOrFar = (shot: number): boolean =>
      shots.shooters[shot] === player || gap(shot) > REACH_PIXELS;
    return [shots.find(next, 1, isOwnOrFar), shots.find(next - 1, -1, isOwnOrFar)]
      .filter((shot): shot is number => shot !== undefined && gap(shot) <= REACH_PIXELS)
      .sort((a, b) => gap(a) - gap(b))[0];
  }

  private draw(): void {
    const { shots } = this;
    const context = freshContext(this.canvas);
    const fill = (colour: string, ...box: [number, number, number, number]): void => {
      context.fillStyle = colour;
      context.fillRect(...box);
    };
    const height = this.canvas.clientHeight;
    context.font = `11px ${fontFamily}`;
    const tops = new Map(
      this.players.map(({ player }, lane) => [player, RULER_HEIGHT + lane * LANE_HEIGHT]),
    );
    for (const { player, team, flags } of this.players) {
      const top = tops.get(player) as number;
      fill("#ffffff08", LABEL_WIDTH, top + 1, this.width, LANE_HEIGHT - 2);
      const isFlagged = Object.keys(flags).length > 0;
      context.fillStyle = isFlagged ? palette.critical : teamColour(team);
      context.fillText(`${player}${isFlagged ? " ⚑" : ""}`, 12, top + 11, LABEL_WIDTH - 14);
    }
    const step = RULER_STEPS.find((seconds) => seconds * 10 >= this.span) ?? this.span / 8;
    for (let n = Math.ceil(this.from / step); n * step <= this.from + this.span; ++n) {
      fill(palette.line, this.xOf(n * step), 4, 1, height);
      context.fillStyle = palette.dim;
      if (this.xOf(n * step) < this.canvas.clientWidth - 48)
        context.fillText(clockText(n * step).replace(/\.00$/, ""), this.xOf(n * step) + 4, 12);
    }

    // In a long window many shots share a pixel, and one of each kind is enough.
    const drawn = new Map<number, number>();
    for (
      let shot = shots.firstFrom(this.from);
      shots.seconds[shot] <= this.from + this.span;
      ++shot
    ) {
      const top = tops.get(shots.shooters[shot]);
      const x = Math.round(this.xOf(shots.seconds[shot]));
      if (top === undefined) continue;
      const kind = 8 * top + 2 * shots.outcomes[shot] + Number(shots.isFlagged(shot));
      if (drawn.get(kind) === x) continue;
      drawn.set(kind, x);
      const inset = [5, 3, 2][shots.outcomes[shot]];
      if (shots.isFlagged(shot)) fill(`${palette.critical}40`, x - 3, top, 7, LANE_HEIGHT);
      fill(shots.colourOf(shot), x - 1, top + inset, 2, LANE_HEIGHT - 2 * inset);
    }
    fill(palette.text, this.xOf(this.playhead) - 0.5, 0, 1, height);
    if (this.picked === undefined) return;
    context.strokeStyle = palette.text;
    context.strokeRect(
      this.xOf(shots.seconds[this.picked]) - 4,
      tops.get(shots.shooters[this.picked]) ?? -99,
      8,
      LANE_HEIGHT,
    );
  }
}
