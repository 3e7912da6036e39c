// Keeps the charts current: a rough estimate at once, and finer ones while nothing changes.
import { call, latestOnly, RangeOpening, Refusal } from "../api";
import { choice, clamp, html } from "../dom";
import { Armoury } from "./armoury";
import { Curves, WeaponCharts } from "./charts";
import { isSame } from "./tree";

/** A projectile costs a sweep for each step of its flight. */
const FIRST_TRIALS = { ray: 12, projectile: 3 };
const MOST_TRIALS = 3072;
/** A finer pass takes four times as long as the last, and is left out if it would take longer. */
const LONGEST_PASS_MS = 2500;

export class Measuring {
  readonly element: HTMLElement;
  readonly conditions = {
    target: "standing",
    aim: "chest",
    health: 100,
    farthest: 0,
    skill: 50,
    reaction_seconds: 0.15,
    aim_error_degrees: 0.3,
    recoil_control: 0.95,
    lead: 1,
  };
  private readonly charts: WeaponCharts;
  private readonly status = html("output", { id: "trials" });
  /** By its whole call. */
  private readonly ghosts = new Map<string, Promise<Curves | undefined>>();
  private subject = "";

  constructor(
    private readonly armoury: Armoury,
    private readonly opening: RangeOpening,
  ) {
    this.conditions.farthest = Number((60 * opening.metre).toPrecision(1));
    this.charts = new WeaponCharts(opening.unit);
    this.element = html(
      "section",
      { id: "measuring", "aria-label": "Estimates" },
      this.settings(),
      this.charts.element,
    );
    armoury.onChange(() => this.refresh());
    this.refresh();
  }

  private settings(): HTMLElement {
    const { conditions } = this;
    const number = (
      key: keyof typeof conditions,
      label: string,
      hint: string,
      unit: string,
      [min, max]: number[],
      scale = 1,
    ): HTMLElement => {
      const box: HTMLInputElement = html("input", {
        type: "number",
        id: key,
        min,
        max,
        step: "any",
        value: Number(conditions[key]) * scale,
        oninput: () =>
          box.value && this.change({ [key]: clamp(box.valueAsNumber, min, max) / scale }),
      });
      return html("label", { class: "setting", title: hint }, label, box, unit);
    };
    return html(
      "div",
      { class: "settings" },
      choice(
        "Target",
        ["standing", "strafing", "armoured"],
        (target) => this.change({ target }),
        "target",
      ),
      choice("Aim", ["chest", "head"], (aim) => this.change({ aim }), "aim"),
      number("health", "Health", "The damage that kills", "", [1, 1e6]),
      number(
        "reaction_seconds",
        "Reaction",
        "How late the player sees the target turn and the weapon kick",
        "ms",
        [0, 1000],
        1000,
      ),
      number(
        "aim_error_degrees",
        "Error",
        "The standard deviation of the player's aim",
        "°",
        [0, 30],
      ),
      number(
        "recoil_control",
        "Pull",
        "How much of the recoil the player pulls back",
        "%",
        [0, 100],
        100,
      ),
      number(
        "lead",
        "Lead",
        "How much of the right lead the player gives a projectile",
        "%",
        [0, 200],
        100,
      ),
      number("skill", "Skill", "Against tilt, here and on the range", "", [0, 1e6]),
      number("farthest", "To", "Where the charts end", this.opening.unit, [1, 1e6]),
      this.status,
    );
  }

  private change(some: object): void {
    Object.assign(this.conditions, some);
    this.refresh();
  }

  private refresh(): void {
    const { file, fitted, saved } = this.armoury.current;
    const subject = JSON.stringify([
      this.armoury.files[file].version,
      fitted,
      saved,
      this.conditions,
    ]);
    this.element.classList.toggle("stale", this.armoury.problem !== "");
    if (subject === this.subject) return;
    this.subject = subject;
    this.startOver();
  }

  private readonly startOver = latestOnly(async () => {
    const { subject } = this;
    const trials = FIRST_TRIALS[this.armoury.current.edited.projectile ? "projectile" : "ray"];
    if (await this.measure(subject, trials, true)) void this.refine(subject, trials);
  });

  private async refine(subject: string, firstTrials: number): Promise<void> {
    // A drag makes many edits, and only its last is worth the time.
    await new Promise((resume) => setTimeout(resume, 120));
    for (
      let trials = 4 * firstTrials;
      trials <= MOST_TRIALS && subject === this.subject;
      trials *= 4
    ) {
      const start = performance.now();
      if (
        !(await this.measure(subject, trials)) ||
        4 * (performance.now() - start) > LONGEST_PASS_MS
      )
        break;
    }
    if (subject === this.subject) this.status.classList.remove("working");
  }

  /** The ghost has the same trials, so that the two curves differ only by the edit. */
  private async measure(subject: string, trials: number, isFirst = false): Promise<boolean> {
    const body = { ...this.conditions, trials };
    const { file, fitted, saved } = this.armoury.current;
    const ghostCall = { ...body, file, weapon: saved, version: this.armoury.files[file].version };
    const key = JSON.stringify(ghostCall);
    const isEdited = !isSame(fitted, saved);
    const quietly = (error: unknown): undefined => {
      if (!(error instanceof Refusal)) throw error;
      return undefined;
    };
    const curves = await this.armoury.ask<Curves>("curves", body).catch((error: unknown) => {
      if (subject === this.subject && isFirst) this.status.textContent = (error as Error).message;
      return quietly(error);
    });
    if (!curves) return false;
    if (this.ghosts.size > 64) this.ghosts.clear();
    if (!this.ghosts.has(key))
      this.ghosts.set(
        key,
        isEdited ? call<Curves>("curves", ghostCall).catch(quietly) : Promise.resolve(curves),
      );
    const ghost = isEdited ? await this.ghosts.get(key) : undefined;
    if (subject !== this.subject && !isFirst) return false;

    this.charts.show(curves, ghost);
    const assumed = fitted.rounds_per_minute
      ? ""
      : `at ${this.opening.assumed_rounds_per_minute} a minute, `;
    this.status.textContent = `${assumed}${trials.toLocaleString("en")} trials`;
    this.status.title = `Each of ${curves.rounds} rounds`;
    this.status.classList.add("working");
    return true;
  }
}
