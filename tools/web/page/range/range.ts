// `salvo range`: the page as a whole, and its bar for choosing and saving weapons.
import { RangeOpening } from "../api";
import { banner, button, html } from "../dom";
import { Armoury } from "./armoury";
import { WeaponForm } from "./form";
import { Measuring } from "./measuring";
import { Shooting } from "./shooting";

function weaponBar(armoury: Armoury): HTMLElement {
  const list: HTMLSelectElement = html("select", {
    id: "weapon",
    "aria-label": "Weapon",
    onchange: () => armoury.select(armoury.drafts[list.selectedIndex]),
  });
  const status = html("span", { id: "file-status", role: "status" });
  let refusal = "";
  const saveNow = (): void => {
    if (save.disabled) return;
    armoury.save().catch((error: Error) => {
      refusal = error.message;
      show();
    });
  };
  const undo = button("Undo", "Ctrl+Z", () => armoury.undo(), "undo");
  const redo = button("Redo", "Ctrl+Shift+Z", () => armoury.redo(), "redo");
  const revert = button(
    "Revert",
    "Back to what is saved",
    () => armoury.set([[[], armoury.current.saved]]),
    "revert",
  );
  const save = button("Save", "Ctrl+S", saveNow, "save");

  const show = (): void => {
    const { current, drafts, files, problem } = armoury;
    const file = files[current.file];
    list.replaceChildren(
      ...drafts.map((draft) => {
        const isAmbiguous = drafts.some((other) => other !== draft && other.name === draft.name);
        return html(
          "option",
          { selected: draft === current },
          draft.name,
          isAmbiguous && ` (${files[draft.file].name})`,
          draft.isChanged && " •",
        );
      }),
    );
    const error = file.error ?? refusal;
    status.className = error ? "error" : "";
    status.textContent =
      error ||
      `${file.name}${file.built_in ? ", built in" : ""}${current.isChanged ? ", edited" : ""}`;
    undo.disabled = current.past.length === 0;
    redo.disabled = current.future.length === 0;
    revert.disabled = !current.isChanged;
    save.disabled = !current.isChanged || problem !== "";
    save.textContent = file.built_in ? "Download" : "Save";
  };
  armoury.onChange(() => {
    refusal = "";
    show();
  });
  show();

  window.addEventListener("keydown", (event) => {
    const actions: Record<string, (() => void) | undefined> = {
      s: saveNow,
      z: () => (event.shiftKey ? armoury.redo() : armoury.undo()),
      y: () => armoury.redo(),
    };
    const action = event.ctrlKey || event.metaKey ? actions[event.key.toLowerCase()] : undefined;
    if (action) event.preventDefault();
    action?.();
  });
  return banner("range", list, status, undo, redo, revert, save);
}

export async function openRange(opening: RangeOpening): Promise<void> {
  const armoury = new Armoury();
  await armoury.open();
  const measuring = new Measuring(armoury, opening);
  const shooting = await Shooting.open(armoury, opening, () => measuring.conditions.skill);
  document.body.className = "range";
  document.body.append(
    weaponBar(armoury),
    html("main", {}, shooting.element, measuring.element),
    new WeaponForm(armoury, opening).element,
  );
}
