import { FieldGuide } from "../api";
import { clamp, figure, html } from "../dom";

/** How far a slider goes while the number is small, by its unit. `L` counts metres. */
const USUAL_SPANS: Record<string, number> = {
  "°": 3,
  s: 1,
  "/min": 1200,
  "×": 3,
  L: 2,
  "L/s": 100,
  "L/s²": 20,
  "/L": 0.01,
  "/s": 2,
};

export interface NumberControl {
  slider: HTMLInputElement;
  box: HTMLInputElement;
  /** `undefined` is a field that is not set. */
  show(value: number | undefined): void;
}

function roundUp(value: number): number {
  const step = 10 ** Math.floor(Math.log10(value));
  return Math.ceil(value / step) * step;
}

/** A box takes any number. The slider covers the useful part of the field's range. */
export function numberControl(
  field: FieldGuide,
  label: string,
  metre: number,
  change: (value: number | undefined) => void,
): NumberControl {
  const { low = -Infinity, high = Infinity } = field;
  const isWhole = field.type === "uint32";
  const slider: HTMLInputElement = html("input", {
    type: "range",
    "aria-label": label,
    oninput: () => change(slider.valueAsNumber),
  });
  const box: HTMLInputElement = html("input", {
    type: "number",
    step: isWhole ? 1 : "any",
    "aria-label": label,
    placeholder:
      field.default === undefined ? (field.optional ? "unset" : 0) : figure(field.default, 2),
    oninput: () => {
      if (!box.validity.badInput) change(box.value === "" ? undefined : box.valueAsNumber);
    },
  });
  const usual =
    (USUAL_SPANS[field.unit] ?? (high <= 100 && !isWhole ? 2 : 20)) *
    (field.unit.startsWith("L") ? metre : field.unit === "/L" ? 1 / metre : 1);
  let span = 0;
  const show = (value: number | undefined): void => {
    const shown = value ?? field.default ?? 0;
    // A slider keeps its scale while it is in use.
    if (
      span === 0 ||
      Math.abs(shown) > span ||
      (document.activeElement !== slider && Math.abs(shown) === span)
    )
      span = high - low <= 2 ? 2 : roundUp(Math.max(usual, 2 * Math.abs(shown)));
    const [from, to] = [Math.max(low, -span), Math.min(high, span)];
    const step = Math.max(10 ** Math.floor(Math.log10((to - from) / 100)), isWhole ? 1 : 0);
    const first = Math.ceil(from / step) * step + (field.above_low && from === low ? step : 0);
    Object.assign(slider, {
      min: Number(first.toPrecision(6)),
      max: to,
      step: Number(step.toPrecision(1)),
      value: clamp(shown, from, to),
    });
    const typed = box.value === "" ? undefined : box.valueAsNumber;
    const isTyping =
      document.activeElement === box && (box.validity.badInput || (typed ?? 0) === (value ?? 0));
    if (!isTyping) box.value = value === undefined ? "" : `${value}`;
  };
  return { slider, box, show };
}
