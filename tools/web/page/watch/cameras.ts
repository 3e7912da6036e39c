import { Box3, Vector3 } from "three";
import { OrbitControls } from "three-orbit-controls";
import { clamp } from "../dom";
import { Stage } from "../scene/stage";

const FREE_DEGREES = 45;
const UP = new Vector3(0, 1, 0);

/** A camera that orbits by mouse or by WASD, or that looks out of someone's eyes. */
export class Cameras {
  private readonly orbit: OrbitControls;

  constructor(private readonly stage: Stage) {
    this.orbit = new OrbitControls(stage.camera, stage.element);
    this.orbit.enableKeys = false;
    this.orbit.addEventListener("change", () => stage.redraw());
    stage.element.addEventListener("keydown", (event) => {
      const [turn, zoom] =
        { KeyA: [-0.1, 1], KeyD: [0.1, 1], KeyW: [0, 0.9], KeyS: [0, 1.1] }[event.code] ?? [];
      if (zoom && this.orbit.enabled)
        this.orbitAt(
          this.orbit.target,
          this.offset()
            .applyAxisAngle(UP, turn as number)
            .multiplyScalar(zoom),
        );
    });
  }

  get isFree(): boolean {
    return this.orbit.enabled;
  }

  orbitAt(target: Vector3, offset: Vector3): void {
    this.orbit.enabled = true;
    this.stage.camera.fov = FREE_DEGREES;
    this.stage.camera.position.copy(target).add(offset);
    this.orbit.target.copy(target);
    this.orbit.update();
  }

  /** Keeps its angle and distance. */
  follow(target: Vector3): void {
    if (target.distanceTo(this.orbit.target) > 1e-4) this.orbitAt(target, this.offset());
  }

  overlook(points: Vector3[]): void {
    const box = points.length > 0 ? new Box3().setFromPoints(points) : this.stage.bounds;
    if (box.isEmpty()) return this.orbitAt(new Vector3(), new Vector3(0, 8, 12));
    const distance = Math.max(0.95 * box.getSize(new Vector3()).length(), 12);
    this.orbitAt(box.getCenter(new Vector3()), new Vector3(0.25, 0.62, 0.75).setLength(distance));
  }

  /** Zoomed so that a player at the far point fills about half of the view. */
  lookFrom(eye: Vector3, at: Vector3): void {
    const { camera } = this.stage;
    this.orbit.enabled = false;
    camera.position.copy(eye);
    camera.lookAt(at);
    camera.fov = clamp((360 / Math.PI) * Math.atan(2.2 / eye.distanceTo(at)), 2, 75);
  }

  private offset(): Vector3 {
    return this.stage.camera.position.clone().sub(this.orbit.target);
  }
}
