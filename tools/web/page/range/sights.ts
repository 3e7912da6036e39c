// The crosshair, the assist circles, and where the next shot will land.
import { Vector3 } from "three";
import { figure, html } from "../dom";
import { palette } from "../palette";
import { Overlay, Pixel } from "../scene/overlay";
import { Stage } from "../scene/stage";
import { Preview } from "./gun";
import { fromTheHand } from "./impacts";

const CIRCLE_COLOURS: Record<string, string> = {
  critical: palette.critical,
  hit: palette.accent,
  pull: palette.green,
  sticky_inner: palette.blue,
  sticky_outer: palette.violet,
};

export class Sights {
  readonly legend = html("div", { id: "circles", class: "hud" });
  private preview: Preview | undefined;

  constructor(private readonly stage: Stage) {}

  show(preview: Preview | undefined): void {
    this.preview = preview;
    const acting = preview?.assist.replace("ASSIST_", "").toLowerCase();
    this.legend.replaceChildren(
      ...Object.entries(preview?.circles ?? {}).map(([name, degrees]) =>
        html(
          "div",
          { class: `${name} ${name === acting ? "acting" : ""}` },
          name.replace("_", " "),
          html("span", {}, `${figure(degrees, 2)}°`),
        ),
      ),
    );
  }

  /** `aim` is the direction of the crosshair. */
  draw(overlay: Overlay, crosshair: Pixel, aim: Vector3): void {
    const { preview, stage } = this;
    for (const [name, degrees] of Object.entries(preview?.circles ?? {})) {
      const radius = Math.tan((degrees * Math.PI) / 180);
      if (radius > 0)
        overlay.ring(
          stage.camera.position.clone().add(aim),
          aim,
          radius,
          CIRCLE_COLOURS[name],
          name.startsWith("sticky") ? [3, 6] : [],
        );
    }
    overlay.cross(crosshair, 7, 13, "#fff");

    const path = preview?.paths[0];
    if (!preview || !path) return;
    const end = path[path.length - 1];
    if (end.seconds > 0)
      overlay.line(
        fromTheHand(
          stage,
          path.map((point) => stage.place(point.position)),
        ),
        "#fff",
        1.5,
        [2, 6],
      );
    for (const { position, radius } of preview.blasts)
      overlay.ring(
        stage.place(position),
        new Vector3(0, 1, 0),
        radius / stage.metre,
        palette.accent,
        [6, 6],
      );
    const landing = overlay.pixelOf(
      stage.place((preview.blasts[0] ?? preview.hits[0] ?? end).position),
    );
    const isCritical = preview.damage.some((damage) => damage.critical);
    if (landing)
      overlay.cross(
        landing,
        0,
        5,
        isCritical ? palette.critical : preview.damage.length > 0 ? palette.accent : palette.text,
        Math.PI / 4,
      );
  }
}
