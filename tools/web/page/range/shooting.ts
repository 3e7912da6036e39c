// The first-person view: dummies, lag, and the keys and buttons that work the gun.
import { Vector3 } from "three";
import { RangeOpening } from "../api";
import { button, checkbox, figure, html } from "../dom";
import { palette } from "../palette";
import { Figures } from "../scene/figures";
import { Overlay } from "../scene/overlay";
import { Stage } from "../scene/stage";
import { Armoury } from "./armoury";
import { FiredShot, Gun, now } from "./gun";
import { Impacts } from "./impacts";
import { LOOK_SECONDS, Player } from "./player";
import { Sights } from "./sights";

const KEYS = "Click or Space fires · arrows aim · WASD walks · Z zooms · R reloads · Home returns";
const LOGGED_SHOTS = 5;

export class Shooting {
  readonly element: HTMLElement;
  private readonly dummies: Figures;
  /** Where the server has them by now, while the player sees the past. */
  private readonly ghosts: Figures;
  private readonly player: Player;
  private readonly gun: Gun;
  private readonly impacts: Impacts;
  private readonly sights: Sights;
  private readonly log = html("ol", { id: "shot-log", class: "hud", "aria-live": "polite" });
  private readonly ammunition = html("div", { id: "ammunition", class: "hud" });
  private isFrozen = matchMedia("(prefers-reduced-motion)").matches;
  private isCompensated = true;
  private lagSeconds = 0;
  private worldTime = 0.5;
  private frameTime = now();

  static async open(
    armoury: Armoury,
    opening: RangeOpening,
    skill: () => number,
  ): Promise<Shooting> {
    let shooting: Shooting | undefined = undefined;
    const stage = new Stage(
      `Firing range. ${KEYS}`,
      () => shooting?.pose(),
      (overlay) => shooting?.annotate(overlay),
    );
    await stage.show(opening.stage, opening.metre);
    shooting = new Shooting(stage, armoury, opening, skill);
    return shooting;
  }

  private constructor(
    private readonly stage: Stage,
    armoury: Armoury,
    private readonly opening: RangeOpening,
    skill: () => number,
  ) {
    this.dummies = new Figures(opening.footage, stage);
    this.ghosts = new Figures(opening.footage, stage, true);
    stage.world.add(this.dummies.group, this.ghosts.group);
    this.player = new Player(stage, opening);
    this.impacts = new Impacts(stage, this.dummies);
    this.sights = new Sights(stage);
    this.gun = new Gun(armoury, {
      circumstances: () => ({
        origin: this.player.eye.clone().multiplyScalar(opening.metre).toArray(),
        aim: this.player.aim().toArray(),
        look: this.player.look(now()),
        look_seconds: LOOK_SECONDS,
        view_time: this.judgedTime,
        frozen: this.isFrozen,
        skill: skill(),
      }),
      fired: (shot) => this.takeIn(shot),
      previewed: (preview) => {
        this.sights.show(preview);
        this.player.lookScale = preview?.look_scale ?? 1;
        stage.redraw();
      },
    });

    let weapon = armoury.current;
    armoury.onChange(() => {
      if (weapon !== armoury.current) this.clear();
      weapon = armoury.current;
      this.gun.preview();
    });
    this.listen();
    stage.element.append(this.sights.legend, this.log, this.ammunition);
    this.element = html("section", { id: "shooting" }, stage.element, this.settings());
  }

  private get judgedTime(): number {
    return this.worldTime - (this.isCompensated ? this.lagSeconds : 0);
  }

  private settings(): HTMLElement {
    const change = (some: object): void => {
      Object.assign(this, some);
      this.stage.redraw();
    };
    const shown = html("output", {}, "0 ms");
    const lag: HTMLInputElement = html("input", {
      type: "range",
      id: "lag",
      min: 0,
      max: 400,
      step: 5,
      value: 0,
      oninput: () => {
        shown.textContent = `${lag.value} ms`;
        change({ lagSeconds: lag.valueAsNumber / 1000 });
      },
    });
    const capture = (): void => {
      this.stage.element.focus();
      this.stage.element.requestPointerLock();
    };
    return html(
      "div",
      { class: "settings" },
      html(
        "label",
        {
          class: "setting",
          title:
            "You see and hit the rewound dummies. The ghosts are where the server has them now.",
        },
        "Lag",
        lag,
        shown,
      ),
      checkbox("Rewind", true, (isCompensated) => change({ isCompensated }), "rewind"),
      checkbox(
        "Freeze",
        this.isFrozen,
        (isFrozen) => change({ isFrozen, frameTime: now() }),
        "freeze",
      ),
      button("Mouse look", "Captures the mouse, until Esc", capture),
      button("Clear", "Removes the holes (C)", () => this.clear()),
      html("span", { class: "hint" }, KEYS),
    );
  }

  private listen(): void {
    const { element } = this.stage;
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("mousedown", (event) =>
      event.button === 0 ? this.gun.hold(true) : this.press("KeyZ"),
    );
    window.addEventListener("mouseup", (event) => event.button === 0 && this.gun.hold(false));
    element.addEventListener("blur", () => this.gun.hold(false));
    element.addEventListener("keyup", (event) => event.code === "Space" && this.gun.hold(false));
    element.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.repeat && this.press(event.code))
        event.preventDefault();
    });
  }

  private press(key: string): boolean {
    const actions: Record<string, (() => void) | undefined> = {
      Space: () => this.gun.hold(true),
      KeyZ: () => this.player.toggleZoom(),
      KeyR: () => this.gun.reset(),
      KeyC: () => this.clear(),
      Home: () => this.player.goToStart(),
    };
    actions[key]?.();
    this.stage.redraw();
    return key in actions;
  }

  private clear(): void {
    this.gun.reset();
    this.impacts.clear();
    this.log.replaceChildren();
    this.stage.redraw();
  }

  private poseAt(figures: Figures, time: number): void {
    const loops = time / this.opening.loop_seconds;
    figures.pose(loops - Math.floor(loops));
  }

  private distanceTo(point: Vector3): string {
    const { eye } = this.player;
    return `${figure(Math.hypot(point.x - eye.x, point.z - eye.z) * this.opening.metre, 2)} ${this.opening.unit}`;
  }

  private takeIn(shot: FiredShot): void {
    const { judgedTime } = this;
    this.impacts.add(shot, now(), (entity, seconds) => {
      this.poseAt(this.dummies, judgedTime + (this.isFrozen ? 0 : seconds));
      return this.dummies.find(entity)?.centre() ?? new Vector3();
    });
    const lines = shot.damage.map(({ entity, part, amount, critical }) =>
      html(
        "li",
        { class: critical ? "critical" : "" },
        html("b", {}, figure(amount, 4)),
        ` ${shot.blasts.length > 0 ? "blast" : this.opening.part_names[part]}, ${this.distanceTo(this.dummies.find(entity)?.centre() ?? new Vector3())}`,
      ),
    );
    const report = (): void => {
      this.log.append(
        ...(lines.length > 0
          ? lines
          : [html("li", {}, shot.has_path ? "miss" : "no path to the target")]),
      );
      while (this.log.children.length > LOGGED_SHOTS) this.log.firstChild?.remove();
    };
    setTimeout(report, 1000 * ((shot.damage[0] ?? shot.blasts[0] ?? shot.hits[0])?.seconds ?? 0));
    this.stage.redraw();
  }

  private pose(): string {
    const time = now();
    const seconds = Math.min(time - this.frameTime, 0.25);
    this.frameTime = time;
    if (!this.isFrozen) this.worldTime += seconds;
    this.player.turn(this.gun.takeGivenBack());
    this.player.advance(time, seconds, this.gun.recoil);
    this.poseAt(this.dummies, this.worldTime - this.lagSeconds);
    this.poseAt(this.ghosts, this.worldTime);
    this.ghosts.group.visible = this.lagSeconds > 0;

    const { roundsLeft, isReloading } = this.gun;
    this.ammunition.textContent = isReloading
      ? "reloading"
      : roundsLeft
        ? `${roundsLeft} left`
        : "";
    this.gun.preview();
    if (
      !this.isFrozen ||
      this.player.isMoving ||
      this.gun.isRecovering ||
      isReloading ||
      this.impacts.isAnimated(time)
    )
      this.stage.redraw();
    return `${this.worldTime} ${this.lagSeconds}`;
  }

  private annotate(overlay: Overlay): void {
    for (const dummy of this.dummies.present()) {
      const kind = this.opening.dummies[dummy.take.entity - 1];
      const feet = dummy.place([0, 0, 0]);
      const pixel = overlay.pixelOf(feet);
      const isLow = pixel !== null && pixel[1] > overlay.height - 30;
      overlay.label(
        isLow ? dummy.top() : feet,
        `${this.distanceTo(feet)}${kind === "armoured" ? ", armoured" : ""}`,
        palette.text,
        11,
        [0, isLow ? -14 : 13],
      );
    }
    this.impacts.draw(overlay, this.frameTime);
    this.sights.draw(overlay, this.player.crosshair(), this.player.aim(this.gun.recoil));
  }
}
