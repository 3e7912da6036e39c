// What shots leave to be seen: tracers, flights, blasts, numbered holes and damage.
import { Vector3 } from "three";
import { Damage, Hit, ShotScene } from "../api";
import { figure } from "../dom";
import { palette } from "../palette";
import { Figures } from "../scene/figures";
import { Overlay } from "../scene/overlay";
import { flownPart } from "../scene/paths";
import { Stage } from "../scene/stage";

const MOST_HOLES = 400;
/** After such a pause, rounds are numbered from 1 again. */
const PAUSE_SECONDS = 2;
const [TRACER_SECONDS, BLAST_SECONDS, NUMBER_SECONDS] = [0.12, 0.9, 1.4];

/** Seen from the eye that it leaves, a path is a point or a straight line. So its start is drawn aside. */
export function fromTheHand(stage: Stage, points: Vector3[]): Vector3[] {
  const hand = new Vector3(0.3, -0.22, -0.1).applyQuaternion(stage.camera.quaternion);
  const length = Math.max(...points.map((point) => point.distanceTo(points[0])), 1e-6);
  return points.map((point) =>
    point.clone().addScaledVector(hand, 1 - point.distanceTo(points[0]) / length),
  );
}

interface Round {
  shot: ShotScene;
  number: number;
  time: number;
  /** When its last ray or projectile ends. */
  seconds: number;
  /** From the dummy that was hit, so that a hole moves with it, or else from the world's origin. */
  holes: Map<Hit, Vector3>;
}

export class Impacts {
  private rounds: Round[] = [];

  constructor(
    private readonly stage: Stage,
    private readonly dummies: Figures,
  ) {}

  /** `dummyAt` gives a dummy's centre so long after the moment that the shot saw. */
  add(shot: ShotScene, time: number, dummyAt: (entity: number, seconds: number) => Vector3): void {
    const last = this.rounds[this.rounds.length - 1];
    const holeOf = (hit: Hit): Vector3 =>
      this.stage
        .place(hit.position)
        .sub(hit.entity ? dummyAt(hit.entity, hit.seconds) : new Vector3());
    this.rounds.push({
      shot,
      time,
      number: last && time - last.time < PAUSE_SECONDS ? last.number + 1 : 1,
      seconds: Math.max(0, ...shot.paths.map((path) => path[path.length - 1].seconds)),
      holes: new Map(shot.hits.slice(0, MOST_HOLES).map((hit) => [hit, holeOf(hit)])),
    });
    while (this.rounds.reduce((sum, round) => sum + round.holes.size + 1, 0) > MOST_HOLES + 1)
      this.rounds.shift();
  }

  clear(): void {
    this.rounds = [];
  }

  isAnimated(time: number): boolean {
    return this.rounds.some((round) => time < round.time + round.seconds + NUMBER_SECONDS);
  }

  draw(overlay: Overlay, time: number): void {
    const burstStart = this.rounds.map((round) => round.number).lastIndexOf(1);
    this.rounds.forEach((round, n) =>
      this.drawHoles(overlay, round, time - round.time, n >= burstStart),
    );
    for (const round of this.rounds) {
      const age = time - round.time;
      this.drawPaths(overlay, round, age);
      for (const { position, radius, seconds } of round.shot.blasts) {
        if (age >= seconds)
          overlay.blast(
            this.stage.place(position),
            radius / this.stage.metre,
            (age - seconds) / BLAST_SECONDS,
          );
      }
      for (const damage of round.shot.damage)
        this.drawDamage(overlay, damage, round.number, age - damage.seconds);
    }
  }

  private drawPaths(overlay: Overlay, round: Round, age: number): void {
    for (const path of round.shot.paths) {
      const points = fromTheHand(this.stage, flownPart(this.stage, path, age));
      const head = points[points.length - 1];
      if (round.seconds === 0) {
        overlay.fading(0.7 * (1 - age / TRACER_SECONDS), () => overlay.line(points, "#ffe9b8", 1));
      } else {
        overlay.fading(1 - (age - round.seconds) / NUMBER_SECONDS, () =>
          overlay.line(points, palette.accent),
        );
        if (age < round.seconds) overlay.dot(head, 4, "#fff");
      }
    }
  }

  private drawHoles(overlay: Overlay, round: Round, age: number, isLatestBurst: boolean): void {
    let isNumbered = !isLatestBurst;
    for (const [hit, offset] of round.holes) {
      if (hit.seconds > age) continue;
      const place = offset.clone().add(this.dummies.find(hit.entity)?.centre() ?? new Vector3());
      overlay.fading(isLatestBurst ? 1 : 0.45, () =>
        overlay.dot(
          place,
          2.5,
          hit.entity ? palette.accent : "#151a22",
          hit.entity ? undefined : "#fff",
        ),
      );
      if (!isNumbered)
        overlay.label(place, `${round.number}`, "#fff", 10, [round.number % 2 ? -11 : 11, 0]);
      isNumbered = true;
    }
  }

  private drawDamage(overlay: Overlay, damage: Damage, number: number, age: number): void {
    const dummy = this.dummies.find(damage.entity);
    if (!dummy || age < 0) return;
    const drift = Math.sqrt(age / NUMBER_SECONDS);
    overlay.fading(3 * (1 - age / NUMBER_SECONDS), () =>
      overlay.label(
        dummy.top(),
        figure(damage.amount),
        damage.critical ? palette.critical : "#fff",
        damage.critical ? 22 : 17,
        [(number % 2 ? 1 : -1) * (34 + 26 * drift), 10 - 70 * drift],
      ),
    );
  }
}
