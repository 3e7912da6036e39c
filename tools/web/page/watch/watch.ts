// `salvo watch`: the page as a whole, with its transport and its keys.
import { Vector3 } from "three";
import { call, latestOnly, WatchOpening } from "../api";
import { banner, button, checkbox, choice, html } from "../dom";
import { Overlay } from "../scene/overlay";
import { Stage } from "../scene/stage";
import { Cameras } from "./cameras";
import { Inspection, ShotDetail } from "./inspection";
import { Lanes } from "./lanes";
import { drawPlayerIds, Playback } from "./playback";
import { Scoreboard } from "./scoreboard";
import { clockText, Shots } from "./shots";

const KEYS = "Space plays · ← → seek · N and P step through shots · drag or WASD orbits";
/** Above the feet of the highest player, or of the one who is followed. */
const CUT_METRES = 2.6;

class Watch {
  private readonly shots: Shots;
  private readonly stage = new Stage(
    `The match. ${KEYS}`,
    () => void this.pose(),
    (overlay) => this.annotate(overlay),
  );
  private readonly cameras = new Cameras(this.stage);
  private readonly playback: Playback;
  private readonly lanes: Lanes;
  private readonly scoreboard: Scoreboard;
  private readonly flagged: Set<number>;
  private readonly panel = html("aside", { "aria-label": "Scoreboard and shot" });
  private readonly playButton = button("Play", "Space", () => this.togglePlay(), "play");
  private readonly clock = html("output", { id: "clock" });
  private readonly scrubber: HTMLInputElement;
  private inspection: Inspection | undefined;
  private wanted: number | undefined;
  private followed: number | undefined;
  private cutsRoofs = false;

  constructor(private readonly opening: WatchOpening) {
    const duration = opening.to_time - opening.from_time;
    this.shots = new Shots(opening);
    this.flagged = new Set(
      opening.players.filter((row) => Object.keys(row.flags).length > 0).map((row) => row.player),
    );
    this.playback = new Playback(this.stage, this.shots, duration);
    this.lanes = new Lanes(this.shots, duration, {
      seek: (seconds) => this.seek(seconds),
      pick: (shot) => this.inspect(shot),
    });
    this.scoreboard = new Scoreboard(opening, {
      sorted: (players) => this.lanes.order(players),
      follow: (player) => this.follow(player),
      showEvidence: (player, flag) =>
        this.inspect(
          this.shots.find(
            0,
            1,
            (shot) =>
              this.shots.shooters[shot] === player &&
              this.shots.flagsOf(shot).some(({ key }) => key === flag),
          ),
        ),
    });
    this.scrubber = html("input", {
      type: "range",
      id: "scrubber",
      "aria-label": "Time",
      min: 0,
      max: duration,
      step: "any",
      value: 0,
      oninput: () => this.seek(this.scrubber.valueAsNumber),
    });
    window.addEventListener("keydown", (event) => this.press(event));
  }

  async open(): Promise<void> {
    const { name, files, players } = this.opening;
    await this.playback.load();
    this.overlook();
    this.panel.append(this.scoreboard.element);
    const facts = `${players.length} shooters · ${this.shots.seconds.length.toLocaleString("en")} shots · ${files.length > 1 ? `${files.length} files` : files[0]}`;
    document.body.className = "watch";
    document.body.append(
      banner(
        "watch",
        html("strong", { id: "match-name" }, name),
        html("span", { id: "file-status" }, facts),
        html("span", { class: "hint" }, KEYS),
      ),
      html("main", {}, this.stage.element, this.transport(), this.lanes.element),
      this.panel,
    );
  }

  private transport(): HTMLElement {
    const speed = choice(
      "",
      ["1×", "0.1×", "0.25×", "2×", "8×"],
      (option) => (this.playback.speed = parseFloat(option)),
    );
    speed.firstElementChild?.setAttribute("aria-label", "Speed");
    const cut = (cutsRoofs: boolean): void => {
      this.cutsRoofs = cutsRoofs;
      this.stage.redraw();
    };
    return html(
      "div",
      { class: "settings", id: "transport" },
      this.playButton,
      speed,
      this.scrubber,
      this.clock,
      button("−", "Show more time in the lanes", () => this.lanes.zoom(2)),
      button("+", "Show less time in the lanes", () => this.lanes.zoom(0.5)),
      checkbox("Cut roofs", this.cutsRoofs, cut, "cut"),
      button("Overview", "Look at all players (O)", () => this.overlook()),
    );
  }

  private press(event: KeyboardEvent): void {
    const { target, key, shiftKey } = event;
    const isControls =
      target instanceof HTMLSelectElement ||
      (key === " "
        ? target !== this.stage.element && target !== document.body
        : key.startsWith("Arrow") && target instanceof HTMLInputElement);
    if (isControls || event.ctrlKey || event.metaKey || event.altKey) return;
    const seekBy = (seconds: number) => () => this.seek(this.playback.seconds + seconds);
    const actions: Record<string, (() => void) | undefined> = {
      " ": () => this.togglePlay(),
      arrowleft: seekBy(shiftKey ? -10 : -1),
      arrowright: seekBy(shiftKey ? 10 : 1),
      ",": seekBy(-1 / 32),
      ".": seekBy(1 / 32),
      n: () => this.stepShot(1),
      p: () => this.stepShot(-1),
      o: () => this.overlook(),
      escape: () => this.inspect(undefined),
      "1": () => this.inspection?.look(0),
      "2": () => this.inspection?.look(1),
      "3": () => this.inspection?.look(2),
    };
    const action = actions[key.toLowerCase()];
    if (action) event.preventDefault();
    action?.();
  }

  private togglePlay(): void {
    this.inspect(undefined);
    this.playback.play(!this.playback.isPlaying);
  }

  private seek(seconds: number): void {
    this.inspect(undefined);
    this.playback.seek(seconds);
  }

  private overlook(): void {
    this.inspect(undefined);
    this.followed = undefined;
    this.cameras.overlook(
      this.playback.figures
        ?.present()
        .filter((each) => each.isPlayer)
        .map((each) => each.centre()) ?? [],
    );
  }

  private follow(player: number): void {
    this.followed = player;
    const centre = this.playback.figures?.find(player)?.centre();
    if (centre) this.cameras.orbitAt(centre, new Vector3(3, 6, 9));
  }

  /** Among those of the shooter who is inspected or followed, if there is one. */
  private stepShot(step: number): void {
    const { shots, wanted } = this;
    const shooter = wanted === undefined ? this.followed : shots.shooters[wanted];
    const start =
      wanted === undefined
        ? shots.firstFrom(this.playback.seconds) - Number(step < 0)
        : wanted + step;
    const shot = shots.find(
      start,
      step,
      (each) => shots.shooters[each] === (shooter ?? shots.shooters[each]),
    );
    if (shot !== undefined) this.inspect(shot);
  }

  private inspect(shot: number | undefined): void {
    this.wanted = shot;
    if (shot !== undefined) return this.loadShot();
    if (!this.inspection) return;
    if (!this.cameras.isFree) this.inspection.look("Free");
    this.inspection.close();
    this.inspection = undefined;
    this.panel.replaceChildren(this.scoreboard.element);
    this.stage.redraw();
  }

  private readonly loadShot = latestOnly(async () => {
    const shot = this.wanted;
    if (shot === undefined) return;
    this.playback.play(false);
    this.playback.seek(this.shots.seconds[shot]);
    const detail = await call<ShotDetail>("shot", { shot });
    if (shot !== this.wanted) return;
    const hadFocus = this.panel.contains(document.activeElement);
    this.inspection?.close();
    this.inspection = new Inspection(shot, detail, this.shots, this.stage, this.cameras);
    this.inspection.look("Shooter");
    const back = button("← Scoreboard", "Esc", () => this.inspect(undefined), "back");
    const steps = [
      button("Previous", "P", () => this.stepShot(-1)),
      button("Next", "N", () => this.stepShot(1), "next"),
    ];
    this.panel.replaceChildren(
      html("div", { class: "settings" }, back, ...steps),
      this.inspection.element,
    );
    if (hadFocus) steps[1].focus();
  });

  private pose(): void {
    const { playback, inspection } = this;
    playback.pose();
    inspection?.pose();
    if (playback.figures) playback.figures.group.visible = !inspection;
    const followed =
      this.followed === undefined || inspection ? undefined : playback.figures?.find(this.followed);
    if (followed) this.cameras.follow(followed.centre());

    const players = followed
      ? [followed]
      : ((inspection?.figures ?? playback.figures)?.present().filter((each) => each.isPlayer) ??
        []);
    const isCut = this.cutsRoofs && this.cameras.isFree && players.length > 0;
    this.stage.cut.constant = isCut
      ? Math.max(...players.map((each) => 2 * each.centre().y - each.top().y)) + CUT_METRES
      : 1e9;

    this.playButton.textContent = playback.isPlaying ? "Pause" : "Play";
    this.scrubber.valueAsNumber = playback.seconds;
    if (playback.isCurrent)
      this.clock.textContent = `${clockText(playback.seconds)} / ${clockText(playback.duration)}`;
    this.lanes.show(playback.seconds, inspection?.shot);
  }

  private annotate(overlay: Overlay): void {
    (this.inspection ?? this.playback).annotate(overlay);
    drawPlayerIds(
      overlay,
      (this.inspection ?? this.playback).figures?.present() ?? [],
      this.flagged,
    );
  }
}

export function openWatch(opening: WatchOpening): Promise<void> {
  return new Watch(opening).open();
}
