// Lines and labels over the 3D view, for one drawing. Points are in the camera's space.
import { PerspectiveCamera, Vector3 } from "three";
import { freshContext } from "../dom";
import { fontFamily } from "../palette";

export type Pixel = [number, number];

const OUTLINE = "rgba(10, 14, 20, 0.6)";

export class Overlay {
  readonly width: number;
  readonly height: number;
  readonly context: CanvasRenderingContext2D;
  /** Pixels for each metre, at a depth of one metre. */
  private readonly focalLength: number;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly camera: PerspectiveCamera,
  ) {
    this.context = freshContext(canvas);
    this.context.lineCap = this.context.lineJoin = "round";
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.focalLength = this.height / 2 / Math.tan((camera.fov * Math.PI) / 360);
  }

  /** Null behind the camera. */
  pixelOf(point: Vector3): Pixel | null {
    const seen = this.inView(point);
    return seen.z < -this.camera.near ? this.project(seen) : null;
  }

  /** Draws with this opacity. */
  fading(opacity: number, draw: () => void): void {
    if (opacity <= 0) return;
    this.context.globalAlpha = Math.min(opacity, 1);
    draw();
    this.context.globalAlpha = 1;
  }

  line(points: Vector3[], colour: string, width = 1.5, dashes: number[] = []): void {
    const path = new Path2D();
    const near = -this.camera.near;
    const seen = points.map((point) => this.inView(point));
    for (let n = 1; n < seen.length; ++n) {
      const [a, b] = [seen[n - 1], seen[n]];
      if (a.z > near && b.z > near) continue;
      const crossing = a.clone().lerp(b, (near - a.z) / (b.z - a.z));
      if (n === 1 || a.z > near) path.moveTo(...this.project(a.z > near ? crossing : a));
      path.lineTo(...this.project(b.z > near ? crossing : b));
    }
    this.stroke(path, colour, width, dashes);
  }

  ring(
    centre: Vector3,
    axis: Vector3,
    radius: number,
    colour: string,
    dashes: number[] = [],
  ): void {
    const spoke = new Vector3(0.6, 0.64, 0.48).cross(axis).setLength(radius);
    const points = Array.from({ length: 65 }, (_, n) =>
      spoke
        .clone()
        .applyAxisAngle(axis, (n * Math.PI) / 32)
        .add(centre),
    );
    this.line(points, colour, 1.5, dashes);
  }

  /** Four strokes from `inner` to `outer` pixels off a point. */
  cross([x, y]: Pixel, inner: number, outer: number, colour: string, turnRadians = 0): void {
    const path = new Path2D();
    for (let n = 0; n < 4; ++n) {
      const [dx, dy] = [
        Math.cos(turnRadians + (n * Math.PI) / 2),
        Math.sin(turnRadians + (n * Math.PI) / 2),
      ];
      path.moveTo(x + dx * inner, y + dy * inner);
      path.lineTo(x + dx * outer, y + dy * outer);
    }
    this.stroke(path, colour, 2, []);
  }

  dot(point: Vector3, radius: number, colour: string, rim = OUTLINE): void {
    const pixel = this.pixelOf(point);
    if (!pixel) return;
    const { context } = this;
    context.beginPath();
    context.arc(...pixel, radius, 0, 2 * Math.PI);
    context.fillStyle = colour;
    context.strokeStyle = rim;
    context.lineWidth = 1;
    context.fill();
    context.stroke();
  }

  /** A ball of light, and its reach on the ground. `age` runs from 0 to 1. */
  blast(centre: Vector3, radius: number, age: number): void {
    const pixel = this.pixelOf(centre);
    this.fading(1.3 - 1.3 * age, () => {
      this.ring(centre, new Vector3(0, 1, 0), radius, "#ffb454");
      if (!pixel) return;
      const size = (Math.min(0.2 + age, 0.6) * radius * this.focalLength) / -this.inView(centre).z;
      const glow = this.context.createRadialGradient(...pixel, 0, ...pixel, size);
      glow.addColorStop(0, "rgba(255, 246, 214, 0.95)");
      glow.addColorStop(0.25, "rgba(255, 170, 60, 0.55)");
      glow.addColorStop(1, "rgba(255, 100, 40, 0)");
      this.context.fillStyle = glow;
      this.context.fillRect(0, 0, this.width, this.height);
    });
  }

  /** Centred on the point, moved by so many pixels. */
  label(
    point: Vector3,
    text: string,
    colour: string,
    size = 12,
    [right, down]: Pixel = [0, 0],
  ): void {
    const pixel = this.pixelOf(point);
    if (!pixel) return;
    const { context } = this;
    context.font = `600 ${size}px ${fontFamily}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.lineWidth = size / 4;
    context.strokeStyle = "rgba(10, 14, 20, 0.85)";
    context.fillStyle = colour;
    context.strokeText(text, pixel[0] + right, pixel[1] + down);
    context.fillText(text, pixel[0] + right, pixel[1] + down);
  }

  private stroke(path: Path2D, colour: string, width: number, dashes: number[]): void {
    const { context } = this;
    context.setLineDash(dashes);
    for (const [style, lineWidth] of [
      [OUTLINE, width + 1.5],
      [colour, width],
    ] as const) {
      context.strokeStyle = style;
      context.lineWidth = lineWidth;
      context.stroke(path);
    }
    context.setLineDash([]);
  }

  private inView(point: Vector3): Vector3 {
    return point.clone().applyMatrix4(this.camera.matrixWorldInverse);
  }

  private project(seen: Vector3): Pixel {
    const scale = this.focalLength / -seen.z;
    return [this.width / 2 + seen.x * scale, this.height / 2 - seen.y * scale];
  }
}
