// Where the designer stands and looks, by mouse or by keyboard. The range has Y up.
import { Euler, Quaternion, Vector3 } from "three";
import { Offset, RangeOpening } from "../api";
import { clamp } from "../dom";
import { Pixel } from "../scene/overlay";
import { Stage } from "../scene/stage";

const RADIANS = Math.PI / 180;
const [WIDE_DEGREES, ZOOMED_DEGREES] = [36, 10];
const WALK_SPEED = 5;
const LOOK_SAMPLES = 16;
export const LOOK_SECONDS = 1 / 60;
const HELD_KEYS = /^(Key[WASDQE]|Arrow\w+)$/;

function rotationOf(yawDegrees: number, pitchDegrees: number): Quaternion {
  return new Quaternion().setFromEuler(
    new Euler(pitchDegrees * RADIANS, yawDegrees * RADIANS, 0, "YXZ"),
  );
}

export class Player {
  readonly eye = new Vector3();
  isZoomed = false;
  /** What aim assist makes of a controller's look speed, for which the arrow keys stand in. */
  lookScale = 1;
  private yawDegrees = 0;
  private pitchDegrees = 0;
  /** The pointer aims, unless the mouse is captured or the keys have taken over. */
  private pointer: Pixel | undefined;
  private readonly held = new Set<string>();
  private aims: { time: number; rotation: Quaternion }[] = [];

  constructor(
    private readonly stage: Stage,
    private readonly opening: RangeOpening,
  ) {
    this.goToStart();
    const { element } = stage;
    element.addEventListener("pointermove", (event) => this.point(event));
    element.addEventListener("pointerdown", (event) => this.point(event));
    element.addEventListener("blur", () => this.held.clear());
    element.addEventListener("keyup", (event) => this.held.delete(event.code));
    element.addEventListener("keydown", (event) => {
      if (!HELD_KEYS.test(event.code) || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (event.code.startsWith("Arrow")) this.pointer = undefined;
      // A tap that ends before the next frame still counts.
      if (!this.held.has(event.code)) this.move(new Set([event.code]), LOOK_SECONDS);
      this.held.add(event.code);
      stage.redraw();
    });
  }

  get isMoving(): boolean {
    return this.held.size > 0;
  }

  private get fovDegrees(): number {
    return this.isZoomed ? ZOOMED_DEGREES : WIDE_DEGREES;
  }

  goToStart(): void {
    this.eye.copy(this.stage.place(this.opening.eye));
    this.yawDegrees = this.opening.heading_degrees;
    this.pitchDegrees = -3;
  }

  /** What the pointer was on comes to the middle of a zoomed view. */
  toggleZoom(): void {
    if (!this.isZoomed) [this.yawDegrees, this.pitchDegrees] = this.aimAngles();
    this.pointer = undefined;
    this.isZoomed = !this.isZoomed;
  }

  turn([right, up]: Offset): void {
    this.yawDegrees -= right;
    this.pitchDegrees = clamp(this.pitchDegrees + up, -89, 89);
  }

  crosshair(): Pixel {
    return (
      this.pointer ?? [this.stage.element.clientWidth / 2, this.stage.element.clientHeight / 2]
    );
  }

  /** Through the crosshair. Without a kick it is the player's input. */
  aim([right, up]: Offset = [0, 0]): Vector3 {
    const { clientWidth, clientHeight } = this.stage.element;
    const [x, y] = this.crosshair();
    const depth = clientHeight / 2 / Math.tan((this.fovDegrees * RADIANS) / 2);
    return new Vector3(x - clientWidth / 2, clientHeight / 2 - y, -depth)
      .normalize()
      .applyQuaternion(rotationOf(this.yawDegrees - right, this.pitchDegrees + up));
  }

  /** The aim's last rotations, oldest first, for inertia. */
  look(time: number): number[][] {
    const now = rotationOf(...this.aimAngles());
    return Array.from({ length: LOOK_SAMPLES }, (_, n) => {
      const then = time - (LOOK_SAMPLES - 1 - n) * LOOK_SECONDS;
      return (this.aims.find((aim) => aim.time >= then && then < time)?.rotation ?? now).toArray();
    });
  }

  /** Follows the held keys, and points the camera. */
  advance(time: number, seconds: number, [right, up]: Offset): void {
    this.move(this.held, seconds);
    this.aims = [
      ...this.aims.filter((aim) => aim.time > time - 1),
      { time, rotation: rotationOf(...this.aimAngles()) },
    ];
    const { camera } = this.stage;
    camera.position.copy(this.eye);
    camera.quaternion.copy(rotationOf(this.yawDegrees - right, this.pitchDegrees + up));
    camera.fov = this.fovDegrees;
  }

  private aimAngles(): [number, number] {
    const { x, y, z } = this.aim();
    return [Math.atan2(-x, -z) / RADIANS, Math.asin(y) / RADIANS];
  }

  private move(keys: Set<string>, seconds: number): void {
    const axis = (more: string, less: string): number =>
      Number(keys.has(more)) - Number(keys.has(less));
    const degrees = 0.5 * this.fovDegrees * this.lookScale * seconds;
    this.turn([axis("ArrowRight", "ArrowLeft") * degrees, axis("ArrowUp", "ArrowDown") * degrees]);
    const way = new Vector3(axis("KeyD", "KeyA"), axis("KeyE", "KeyQ"), axis("KeyS", "KeyW"));
    this.eye.addScaledVector(
      way.applyQuaternion(rotationOf(this.yawDegrees, 0)),
      WALK_SPEED * seconds,
    );
  }

  private point(event: PointerEvent): void {
    if (document.pointerLockElement) {
      this.pointer = undefined;
      const degreesPerPixel = this.fovDegrees / 900;
      this.turn([event.movementX * degreesPerPixel, -event.movementY * degreesPerPixel]);
    } else {
      const box = this.stage.element.getBoundingClientRect();
      this.pointer = [event.clientX - box.left, event.clientY - box.top];
    }
    this.stage.redraw();
  }
}
