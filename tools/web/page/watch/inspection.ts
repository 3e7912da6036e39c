// One shot, fired again by the engine: from three sides, from the rewound pose to the present.
import { Vector3 } from "three";
import { Footage, ShotScene } from "../api";
import { button, figure, html } from "../dom";
import { palette } from "../palette";
import { Figure, Figures } from "../scene/figures";
import { Overlay } from "../scene/overlay";
import { Stage } from "../scene/stage";
import { Cameras } from "./cameras";
import { clockText, Shots } from "./shots";

export interface ShotDetail extends ShotScene {
  id: string;
  weapon: string;
  rewind_seconds: number;
  explanation: string;
  differs: boolean;
  harms: { victim: number; part: string; damage: number; critical: boolean }[];
  /** From what the shooter saw to the newest snapshot of the shot's tick. */
  footage: Footage;
}

const VIEWS = ["Shooter", "Victim", "Free"] as const;
export type View = (typeof VIEWS)[number];

/** Its headings are the lines that are not indented. */
function explanationOf(text: string): HTMLElement {
  const lines = text.split("\n").slice(1).filter(Boolean);
  return html(
    "div",
    { id: "explanation" },
    ...lines.map((line) =>
      html(line.startsWith(" ") ? "p" : "h3", {}, line.trim().replace(/\( +/g, "(")),
    ),
  );
}

export class Inspection {
  readonly element: HTMLElement;
  readonly figures: Figures;
  private readonly ghosts: Figures;
  private readonly buttons: HTMLButtonElement[];
  private readonly victimId: number | undefined;
  private view: View = "Free";
  private fraction = 0;

  constructor(
    readonly shot: number,
    private readonly detail: ShotDetail,
    private readonly shots: Shots,
    private readonly stage: Stage,
    private readonly cameras: Cameras,
  ) {
    this.figures = new Figures(detail.footage, stage);
    this.ghosts = new Figures(detail.footage, stage, true);
    stage.world.add(this.figures.group, this.ghosts.group);
    this.figures.pose(0);
    this.victimId = detail.harms.find((harm) => harm.victim !== shots.shooters[shot])?.victim;
    this.buttons = VIEWS.map((view, n) =>
      button(view, `Key ${n + 1}`, () => this.look(view), `view-${view.toLowerCase()}`),
    );
    this.buttons[1].disabled = !this.victim;
    this.element = this.panel();
  }

  private get victim(): Figure | undefined {
    return this.victimId === undefined ? undefined : this.figures.find(this.victimId);
  }

  /** Where it did its work. */
  private get focus(): Vector3 {
    const { blasts, hits, paths, origin } = this.detail;
    const point =
      hits.find((hit) => hit.entity === this.victimId) ??
      blasts[0] ??
      hits[hits.length - 1] ??
      paths[0]?.slice(-1)[0];
    return this.stage.place(point?.position ?? origin);
  }

  close(): void {
    this.stage.world.remove(this.figures.group, this.ghosts.group);
  }

  look(view: View | number): void {
    const wanted = typeof view === "number" ? VIEWS[view] : view;
    if (wanted === "Victim" && this.buttons[1].disabled) return;
    this.view = wanted;
    this.buttons.forEach((each, n) => each.setAttribute("aria-pressed", `${VIEWS[n] === wanted}`));
    if (wanted === "Free") {
      // From beside the muzzle's line, where nothing stood in the shot's way.
      const back = this.stage.place(this.detail.origin).sub(this.focus).normalize();
      const offset = back.applyAxisAngle(new Vector3(0, 1, 0), 0.45).add(new Vector3(0, 0.35, 0));
      this.cameras.orbitAt(
        this.focus,
        offset.setLength(
          Math.max(5, (2 * (this.detail.blasts[0]?.radius ?? 0)) / this.stage.metre),
        ),
      );
    }
    this.stage.redraw();
  }

  pose(): void {
    this.figures.pose(this.fraction);
    this.ghosts.pose(1);
    // The shooter was never rewound: the muzzle is where it is now.
    this.figures.find(this.shots.shooters[this.shot])?.pose(this.detail.footage.frames - 1);
    const muzzle = this.stage.place(this.detail.origin);
    const { victim } = this;
    if (this.view === "Shooter") this.cameras.lookFrom(muzzle, this.focus);
    if (this.view === "Victim" && victim) this.cameras.lookFrom(victim.eye(), muzzle);

    const viewer = {
      Shooter: this.shots.shooters[this.shot],
      Victim: this.victimId,
      Free: undefined,
    }[this.view];
    for (const each of this.figures.present()) each.group.visible = each.take.entity !== viewer;
    for (const ghost of this.ghosts.present()) {
      const isOfInterest =
        this.victimId === undefined
          ? ghost.centre().distanceTo(this.focus) < 5
          : ghost.take.entity === this.victimId;
      ghost.group.visible = isOfInterest && ghost.take.entity !== viewer && this.fraction < 1;
    }
  }

  annotate(overlay: Overlay): void {
    const { detail, stage } = this;
    const colour = this.shots.outcomes[this.shot] > 0 ? this.shots.colourOf(this.shot) : "#fff";
    for (const path of detail.paths)
      overlay.line(
        path.map((point) => stage.place(point.position)),
        colour,
        detail.paths.length > 1 ? 1 : 2,
      );
    for (const { position, radius } of detail.blasts)
      overlay.blast(stage.place(position), radius / stage.metre, 0.3);
    for (const hit of detail.hits)
      overlay.dot(
        stage.place(hit.position),
        hit.entity ? 4.5 : 3,
        hit.entity ? "#fff" : "#151a22",
        hit.entity ? undefined : "#fff",
      );
    if (this.view !== "Shooter") {
      overlay.dot(stage.place(detail.origin), 4, colour);
      overlay.label(stage.place(detail.origin), "muzzle", palette.text, 11, [0, 15]);
    }
    for (const { victim, damage, critical } of detail.harms) {
      const figureHit = this.figures.find(victim);
      if (figureHit)
        overlay.label(
          figureHit.top(),
          figure(damage),
          critical ? palette.critical : "#fff",
          20,
          [46, -8],
        );
    }
  }

  private panel(): HTMLElement {
    const { detail, shots, shot } = this;
    const rewindMs = 1000 * detail.rewind_seconds;
    const shown = html("output");
    const slider: HTMLInputElement = html("input", {
      type: "range",
      id: "rewind",
      min: 0,
      max: 100,
      value: 0,
      "aria-label": "From the rewound pose to the present",
      oninput: () => slide(),
    });
    const slide = (): void => {
      this.fraction = slider.valueAsNumber / 100;
      shown.textContent = `${figure(rewindMs * (1 - this.fraction))} ms back`;
      this.stage.redraw();
    };
    slide();
    const harms = detail.harms.map(({ victim, part, damage, critical }) =>
      html(
        "p",
        { class: `harm ${critical ? "critical" : ""}` },
        html("b", {}, figure(damage, 4)),
        ` damage to ${victim}, ${part}`,
      ),
    );
    return html(
      "div",
      { id: "inspection" },
      html(
        "h2",
        {},
        `Shot ${detail.id} by ${shots.shooters[shot]}`,
        html("span", {}, ` ${detail.weapon} · ${clockText(shots.seconds[shot])}`),
      ),
      ...(harms.length > 0 ? harms : [html("p", { class: "harm" }, "No damage")]),
      html(
        "p",
        { class: detail.differs ? "error" : "verified" },
        detail.differs
          ? "The replay differs from what the server answered."
          : "✓ Replayed to the byte",
      ),
      ...shots
        .flagsOf(shot)
        .map(({ evidence }) => html("p", { class: "flag" }, `⚑ It ${evidence}.`)),
      html("div", { class: "settings" }, "Camera", ...this.buttons),
      html(
        "div",
        { class: "settings" },
        "Rewound",
        slider,
        html("span", { class: "present" }, "Present"),
        shown,
      ),
      explanationOf(detail.explanation.replace(/\nThis is what the server answered.*\n$/, "")),
    );
  }
}
