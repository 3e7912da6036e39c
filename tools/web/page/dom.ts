// Elements are made only here, and strings only ever become text.

type Child = Node | string | null | false;
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

function fill<Made extends Element>(made: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.slice(2), value as EventListener);
    else if (value !== undefined && value !== false)
      made.setAttribute(name, value === true ? "" : `${value}`);
  }
  made.append(...children.filter((child): child is Node | string => Boolean(child)));
  return made;
}

/** An attribute that is a function, such as `onclick`, is a listener. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(
  label: string,
  hint: string,
  action: () => void,
  id?: string,
): HTMLButtonElement {
  return html("button", { type: "button", title: hint, id, onclick: action }, label);
}

export function checkbox(
  label: string,
  isOn: boolean,
  change: (isOn: boolean) => void,
  id?: string,
): HTMLElement {
  const box: HTMLInputElement = html("input", {
    type: "checkbox",
    id,
    checked: isOn,
    onchange: () => change(box.checked),
  });
  return html("label", { class: "setting" }, box, label);
}

export function choice(
  label: string,
  options: string[],
  change: (option: string) => void,
  id?: string,
): HTMLElement {
  const select: HTMLSelectElement = html(
    "select",
    { id, onchange: () => change(select.value) },
    ...options.map((option) => html("option", {}, option)),
  );
  return html("label", { class: "setting" }, label, select);
}

/** With at most so many significant digits, and no exponent or trailing zeros. */
export function figure(value: number, digits = 3): string {
  return Math.abs(value) >= 10 ** digits
    ? Math.round(value).toLocaleString("en")
    : `${Number(value.toPrecision(digits))}`;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function banner(title: string, ...rest: Child[]): HTMLElement {
  document.title = `Salvo ${title}`;
  return html("header", {}, html("h1", {}, "Salvo ", html("span", {}, title)), ...rest);
}

export function showFailure(reason: unknown): void {
  document.getElementById("failure")?.remove();
  const notice: HTMLElement = html(
    "div",
    { id: "failure", role: "alert" },
    reason instanceof Error ? reason.message : String(reason),
    button("Dismiss", "", () => notice.remove()),
  );
  document.body.append(notice);
}

/** Sizes a canvas to its box, and returns it cleared, to draw on in CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
