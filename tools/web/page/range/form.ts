// A control for each field of the current weapon, made from the guide that weapon.proto gives.
import { FieldGuide, RangeOpening } from "../api";
import { button, checkbox, html } from "../dom";
import { Armoury } from "./armoury";
import { DragPlot } from "./drag_plot";
import { numberControl } from "./number_control";
import { diamondPlot, falloffPlot, offsetsPlot } from "./plots";
import { starterFor } from "./starters";
import { isSame, listAt, Path, Tree, Value, valueAt } from "./tree";

const FIRST_FIELDS = [
  "damage",
  "rounds_per_minute",
  "magazine",
  "reload_seconds",
  "range",
  "pellets",
];

/** As the engine's errors write it. A map's key is the only step that is not a name or an index. */
function pathText(path: Path): string {
  const step = (each: string | number, n: number): string =>
    typeof each === "number" || path[n - 1] === "zone_multipliers"
      ? `[${JSON.stringify(each)}]`
      : `.${each}`;
  return path.map(step).join("").slice(1);
}

function titleOf(field: FieldGuide): string {
  if (field.name === "rounds_per_minute") return "Rate of fire";
  const words = field.name
    .replace(/^max_degrees$/, "max_angle")
    .replace(/_(degrees|seconds)$/, "")
    .replace(/_/g, " ");
  return words[0].toUpperCase() + words.slice(1);
}

function isSection(field: FieldGuide): boolean {
  return field.type === "message" || field.shape !== "one";
}

export class WeaponForm {
  readonly element: HTMLElement;
  private readonly fields = html("div", { id: "fields" });
  private readonly help = html("p", { id: "help" }, "Point at a field to read what it does.");
  private readonly error = html("p", { class: "error", id: "field-error", role: "alert" });
  private readonly closed = new Set<string>();
  private updates: (() => void)[] = [];
  private builtFor = "";

  constructor(
    private readonly armoury: Armoury,
    private readonly opening: RangeOpening,
  ) {
    this.element = html("aside", { "aria-label": "Weapon" }, this.fields, this.help);
    armoury.onChange(() => this.show());
    this.show();
  }

  private get weapon(): Tree {
    return this.armoury.current.edited;
  }

  private show(): void {
    const { drafts, current } = this.armoury;
    const outline = JSON.stringify([
      drafts.indexOf(current),
      current.name,
      this.outlineOf(this.weapon, "Weapon"),
    ]);
    if (outline !== this.builtFor) this.build();
    this.builtFor = outline;
    for (const update of this.updates) update();
    this.showProblem();
  }

  /** Which sections and entries there are. The controls are made again only when that changes. */
  private outlineOf(tree: Value | undefined, type: string): unknown[] {
    return this.opening.fields[type].filter(isSection).map((field) => {
      const value = valueAt(tree, [field.name]);
      if (value === undefined || !field.message) return Object.keys(value ?? {});
      return (field.shape === "list" ? (value as Value[]) : [value]).map((each) =>
        this.outlineOf(each, field.message as string),
      );
    });
  }

  private build(): void {
    const focused = document.activeElement?.closest<HTMLElement>("[data-path]")?.dataset.path;
    const { scrollTop } = this.fields;
    this.updates = [];
    this.fields.replaceChildren(...this.message("Weapon", []));
    this.fields.scrollTop = scrollTop;
    if (focused) this.nearest(focused)?.querySelector<HTMLElement>("input, button")?.focus();
  }

  /** The row or section with the longest path that the text starts with. */
  private nearest(text: string): HTMLElement | undefined {
    const fits = ({ dataset: { path = "" } }: HTMLElement): boolean =>
      text.startsWith(path) && !/\w/.test(text[path.length] ?? "");
    return [...this.fields.querySelectorAll<HTMLElement>("[data-path]")].filter(fits).pop();
  }

  private showProblem(): void {
    const { problem } = this.armoury;
    this.fields.querySelector(".invalid")?.classList.remove("invalid");
    if (!problem) return this.error.remove();
    const isNew = !this.error.isConnected || this.error.textContent !== problem;
    const place = this.nearest(problem);
    this.error.textContent = problem;
    place?.classList.add("invalid");
    (place instanceof HTMLDetailsElement ? place.firstElementChild : place)?.after(this.error);
    if (!place) this.fields.prepend(this.error);
    if (!isNew) return;
    for (
      let at = this.error.closest("details");
      at;
      at = at.parentElement?.closest("details") ?? null
    )
      at.open = true;
    this.error.scrollIntoView({ block: "nearest" });
  }

  /** A weapon's sections that are in use come before those that are not. */
  private message(type: string, path: Path): Element[] {
    const rank = (field: FieldGuide): number => {
      if (path.length > 0) return Number(isSection(field));
      if (FIRST_FIELDS.includes(field.name))
        return FIRST_FIELDS.indexOf(field.name) - FIRST_FIELDS.length;
      return (valueAt(this.weapon, [field.name]) === undefined ? 2 : 0) + Number(isSection(field));
    };
    const fields = this.opening.fields[type];
    const siblings = fields
      .filter((field) => field.exclusive)
      .map((field) => [...path, field.name]);
    return [
      ...(type === "Recoil" ? [this.plot(diamondPlot(this.armoury, path))] : []),
      ...[...fields]
        .sort((a, b) => rank(a) - rank(b))
        .map((field) => {
          const here = [...path, field.name];
          if (field.shape === "list") return this.list(field, here);
          if (field.shape === "map") return this.map(field, here);
          return field.message
            ? this.step(field, here, siblings)
            : this.row(field, here, titleOf(field));
        }),
    ];
  }

  private plot(plot: DragPlot): Element {
    this.updates.push(() => plot.show());
    return plot.element;
  }

  private described(
    field: FieldGuide,
    path: Path,
  ): Record<string, string | ((event: Event) => void)> {
    const explain = (event: Event): void => {
      event.stopPropagation();
      this.help.replaceChildren(
        html("code", {}, pathText(path)),
        ` ${field.help.replace(/`/g, "")}`,
      );
    };
    return { "data-path": pathText(path), onpointerover: explain, onfocusin: explain };
  }

  private section(
    field: FieldGuide,
    path: Path,
    title: string,
    tools: Element,
    content: Element[],
  ): HTMLElement {
    const key = pathText(path);
    const details: HTMLDetailsElement = html(
      "details",
      {
        ...this.described(field, path),
        class: content.length > 0 ? "" : "unused",
        open: !this.closed.has(key),
        ontoggle: () => this.closed[details.open ? "delete" : "add"](key),
      },
      html("summary", {}, html("span", {}, title), tools),
      ...content,
    );
    return details;
  }

  /** A message that is there or not. Of `siblings`, only one may be. */
  private step(field: FieldGuide, path: Path, siblings: Path[]): HTMLElement {
    const type = field.message as string;
    const isOn = valueAt(this.weapon, path) !== undefined;
    const toggle = checkbox("on", isOn, (turnsOn) => {
      const start =
        valueAt(this.armoury.current.saved, path) ??
        starterFor(type, this.opening.metre, undefined);
      this.armoury.set([
        ...siblings.map((each): [Path, undefined] => [each, undefined]),
        [path, turnsOn ? start : undefined],
      ]);
    });
    return this.section(field, path, titleOf(field), toggle, isOn ? this.message(type, path) : []);
  }

  private remover(path: Path): HTMLElement {
    const remove = button("×", "Remove", () => this.armoury.set([[path, undefined]]));
    remove.setAttribute("aria-label", `Remove ${pathText(path)}`);
    return remove;
  }

  private list(field: FieldGuide, path: Path): HTMLElement {
    const entries = listAt(this.weapon, path);
    const add = button("Add", "", () => {
      const now = listAt(this.weapon, path);
      this.armoury.set([
        [
          [...path, now.length],
          starterFor(field.message ?? field.type, this.opening.metre, now[now.length - 1]),
        ],
      ]);
    });
    const content: Element[] = entries.map((_, n) => this.entry(field, [...path, n], n));
    if (entries.length > 0 && field.message === "FalloffPoint")
      content.unshift(this.plot(falloffPlot(this.armoury, path, this.opening.unit)));
    if (entries.length > 0 && field.message === "Offset")
      content.unshift(this.plot(offsetsPlot(this.armoury, path, field.name === "pattern")));
    return this.section(field, path, titleOf(field), add, content);
  }

  private entry(field: FieldGuide, path: Path, index: number): HTMLElement {
    if (!field.message)
      return this.row({ ...field, optional: true }, path, `${index + 1}`, this.remover(path));
    if (field.message !== "Attachment") {
      const rows = this.opening.fields[field.message].map((member) =>
        this.row(member, [...path, member.name], titleOf(member)),
      );
      return html("div", { class: `entry ${field.message}` }, ...rows, this.remover(path));
    }
    const fitted = checkbox("fitted", true, (isFitted) => this.armoury.fit(index, isFitted));
    const section = this.section(
      field,
      path,
      "",
      html("span", {}, fitted, this.remover(path)),
      this.message("Attachment", path),
    );
    this.updates.push(() => {
      (fitted.firstElementChild as HTMLInputElement).checked =
        !this.armoury.current.unfitted.has(index);
      (section.querySelector("span") as HTMLElement).textContent =
        `${valueAt(this.weapon, [...path, "name"]) ?? index + 1}`;
    });
    return section;
  }

  private map(field: FieldGuide, path: Path): HTMLElement {
    const key = html("input", {
      type: "text",
      placeholder: "head, chest, leg, armour",
      "aria-label": "Zone",
    });
    const add = button("Add", "", () => {
      if (key.value) this.armoury.set([[[...path, key.value], 1]]);
    });
    const rows = Object.keys(valueAt(this.weapon, path) ?? {}).map((name) =>
      this.row({ ...field, optional: true }, [...path, name], name, this.remover([...path, name])),
    );
    return this.section(field, path, titleOf(field), html("span", {}, key, add), rows);
  }

  private row(
    field: FieldGuide,
    path: Path,
    title: string,
    extra: Element | null = null,
  ): HTMLElement {
    const label = pathText(path);
    // Protobuf does not tell a plain field's zero from its absence, and an entry cannot be blank.
    const set = (value: Value | undefined): void => {
      const isZero = !value || value === field.choices?.[0];
      this.armoury.set(
        [[path, extra ? (value ?? 0) : isZero && !field.optional ? undefined : value]],
        label,
      );
    };
    const [controls, show] = this.controls(field, label, set);
    const row = html(
      "div",
      { ...this.described(field, path), class: "row" },
      html("span", { class: "name" }, title),
      ...controls,
      extra,
    );
    this.updates.push(() => {
      const value = valueAt(this.weapon, path);
      row.classList.toggle("changed", !isSame(value, valueAt(this.armoury.current.saved, path)));
      show(value);
    });
    return row;
  }

  private controls(
    field: FieldGuide,
    label: string,
    set: (value: Value | undefined) => void,
  ): [Element[], (value: Value | undefined) => void] {
    if (field.type === "bool") {
      const box: HTMLInputElement = html("input", {
        type: "checkbox",
        "aria-label": label,
        onchange: () => set(box.checked),
      });
      return [[box], (value) => (box.checked = Boolean(value))];
    }
    if (field.type === "enum" || field.type === "string") {
      const attributes = { "aria-label": label, oninput: () => set(input.value) };
      const input: HTMLInputElement | HTMLSelectElement = field.choices
        ? html("select", attributes, ...field.choices.map((name) => html("option", {}, name)))
        : html("input", { ...attributes, type: "text" });
      return [[input], (value) => (input.value = `${value ?? field.choices?.[0] ?? ""}`)];
    }
    const { slider, box, show } = numberControl(field, label, this.opening.metre, set);
    const unit = html("span", { class: "unit" }, field.unit.replace("L", this.opening.unit));
    return [[slider, box, unit], (value) => show(value as number | undefined)];
  }
}
