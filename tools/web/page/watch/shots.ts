import { unpack, WatchOpening } from "../api";
import { palette } from "../palette";

/** Every shot of the match, as columns in order of time. */
export class Shots {
  /** From the start of the recording. */
  readonly seconds: Float32Array;
  readonly shooters: Uint32Array;
  /** 0 for a miss, 1 for a hit and 2 for a critical one. */
  readonly outcomes: Uint8Array;
  private readonly flags: Uint16Array;

  constructor(private readonly opening: WatchOpening) {
    this.seconds = new Float32Array(unpack(opening.shots.seconds));
    this.shooters = new Uint32Array(unpack(opening.shots.shooters));
    this.outcomes = new Uint8Array(unpack(opening.shots.outcomes));
    this.flags = new Uint16Array(unpack(opening.shots.flags));
  }

  colourOf(shot: number): string {
    return [palette.dim, palette.accent, palette.critical][this.outcomes[shot]];
  }

  isFlagged(shot: number): boolean {
    return this.flags[shot] !== 0;
  }

  flagsOf(shot: number): WatchOpening["flags"] {
    return this.opening.flags.filter((_, bit) => this.flags[shot] & (1 << bit));
  }

  /** The first at or after a time. */
  firstFrom(seconds: number): number {
    let [low, high] = [0, this.seconds.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = this.seconds[middle] < seconds ? [middle + 1, high] : [low, middle];
    }
    return low;
  }

  /** The first from `start` on, in steps of 1 or -1, that fits. */
  find(start: number, step: number, fits: (shot: number) => boolean): number | undefined {
    for (let shot = start; shot >= 0 && shot < this.seconds.length; shot += step) {
      if (fits(shot)) return shot;
    }
    return undefined;
  }
}

export function clockText(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}
