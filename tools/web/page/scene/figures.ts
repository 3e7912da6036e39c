// Entities, as the engine posed them in each frame of some footage.
import {
  BoxBufferGeometry,
  BufferGeometry,
  CircleBufferGeometry,
  Group,
  Material,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshPhongMaterial,
  Object3D,
  Quaternion,
  SphereBufferGeometry,
  Vector3,
} from "three";
import { BodyData, Footage, PartData, Take, Triple, unpack } from "../api";
import { clamp } from "../dom";
import { palette, teamColour } from "../palette";
import { loadMesh, surfaceMaterial } from "./meshes";
import { Stage } from "./stage";

const NUMBERS_PER_POSE = 7;
const geometries = new Map<string, BufferGeometry>();
const materials = new Map<string, Material>();

function remembered<Value>(cache: Map<string, Value>, key: string, make: () => Value): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

/** A capsule is a sphere whose halves are drawn apart. */
function shapeGeometry(half: Triple, radius: number): BufferGeometry {
  if (radius === 0) return new BoxBufferGeometry(2 * half[0], 2 * half[1], 2 * half[2]);
  const axis = new Vector3(...half);
  if (axis.length() === 0) return new SphereBufferGeometry(radius, 18, 13);
  const geometry = new SphereBufferGeometry(radius, 10, 7);
  const { position } = geometry.attributes;
  for (let n = 0; n < position.count; ++n)
    position.setY(n, position.getY(n) + Math.sign(position.getY(n)) * axis.length());
  const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), axis.normalize());
  return geometry.applyMatrix(new Matrix4().makeRotationFromQuaternion(turn));
}

function partMaterial(part: PartData, team: number, isGhost: boolean): Material {
  if (isGhost) {
    return remembered(
      materials,
      "ghost",
      () =>
        new MeshBasicMaterial({
          color: palette.violet,
          transparent: true,
          opacity: 0.38,
          depthWrite: false,
          depthTest: false,
        }),
    );
  }
  if (part.role !== "hitbox" || part.mesh) {
    const isFaint = part.role === "volume" || part.role === "cosmetic";
    return remembered(materials, `${isFaint} ${part.material}`, () =>
      surfaceMaterial(part.material, isFaint),
    );
  }
  const color =
    part.zone === "armour" ? "#3f5068" : part.critical ? palette.critical : teamColour(team);
  return remembered(materials, color, () => new MeshPhongMaterial({ color, specular: "#222" }));
}

function partObject(part: PartData, material: Material, stage: Stage): Object3D {
  const { half = [0, 0, 0], radius = 0 } = part;
  if (!part.mesh)
    return new Mesh(
      remembered(geometries, `${half} ${radius}`, () => shapeGeometry(half, radius)),
      material,
    );
  const group = new Group();
  void loadMesh(part.mesh).then((surfaces) => {
    for (const { geometry } of surfaces) group.add(new Mesh(geometry, material));
    stage.redraw();
  });
  return group;
}

export class Figure {
  /** Its own frame, with no shape. */
  readonly root = new Object3D();
  readonly group = new Group();
  readonly isPlayer: boolean;
  private readonly parts: Object3D[];
  private readonly poses: Float32Array;

  constructor(
    readonly take: Take,
    readonly body: BodyData,
    private readonly stage: Stage,
    isGhost: boolean,
  ) {
    this.poses = new Float32Array(unpack(take.poses));
    this.isPlayer = body.parts.some((part) => part.role === "hitbox");
    this.parts = body.parts.map((part) =>
      partObject(part, partMaterial(part, take.team, isGhost), stage),
    );
    for (const index of take.disabled_parts) this.parts[index].visible = false;
    this.group.add(this.root, ...this.parts);
    if (this.isPlayer && !isGhost) this.root.add(this.shadow());
  }

  get isStill(): boolean {
    return this.poses.length === (this.parts.length + 1) * NUMBERS_PER_POSE;
  }

  /** A point of its own frame, in the camera's space. */
  place(point: Triple): Vector3 {
    return this.stage.place(
      new Vector3(...point).applyQuaternion(this.root.quaternion).add(this.root.position).toArray(),
    );
  }

  centre(): Vector3 {
    return this.place(this.body.min).lerp(this.place(this.body.max), 0.5);
  }

  top(): Vector3 {
    const top = this.centre();
    top.y = Math.max(this.place(this.body.min).y, this.place(this.body.max).y);
    return top;
  }

  eye(): Vector3 {
    return this.take.eye.some(Boolean)
      ? this.place(this.take.eye)
      : this.top().lerp(this.centre(), 0.15);
  }

  pose(frame: number): void {
    const own = frame - this.take.first_frame;
    this.group.visible = own >= 0 && own < this.take.frames;
    const last = this.isStill ? 0 : this.take.frames - 1;
    const [before, after] = [clamp(Math.floor(own), 0, last), clamp(Math.ceil(own), 0, last)];
    const [position, rotation] = [new Vector3(), new Quaternion()];
    [this.root, ...this.parts].forEach((object, n, all) => {
      const [from, to] = [before, after].map((each) => (each * all.length + n) * NUMBERS_PER_POSE);
      const fraction = own - Math.floor(own);
      object.position
        .fromArray(this.poses, from)
        .lerp(position.fromArray(this.poses, to), fraction);
      object.quaternion
        .fromArray(this.poses, from + 3)
        .slerp(rotation.fromArray(this.poses, to + 3), fraction);
    });
  }

  /** A patch under its feet, which ties it to the floor for the eye. */
  private shadow(): Object3D {
    const upAxis = this.stage.place([0, 1, 0]).y > 0 ? 1 : 2;
    const disc = new Mesh(
      remembered(geometries, `shadow ${upAxis}`, () =>
        new CircleBufferGeometry(0.38, 20).rotateX(upAxis === 1 ? -Math.PI / 2 : 0),
      ),
      remembered(
        materials,
        "shadow",
        () =>
          new MeshBasicMaterial({
            color: "#000",
            transparent: true,
            opacity: 0.25,
            depthWrite: false,
          }),
      ),
    );
    const { metre } = this.stage;
    disc.scale.multiplyScalar(metre);
    disc.position.fromArray(
      this.body.min.map((low, axis) =>
        axis === upAxis ? low + 0.01 * metre : (low + this.body.max[axis]) / 2,
      ),
    );
    return disc;
  }
}

export class Figures {
  readonly group = new Group();
  private readonly all: Figure[];

  /** Ghosts show through everything, and are only of players who move. */
  constructor(
    private readonly footage: Footage,
    stage: Stage,
    areGhosts = false,
  ) {
    this.all = footage.takes
      .map((take) => new Figure(take, footage.bodies[take.body], stage, areGhosts))
      .filter((figure) => !areGhosts || (figure.isPlayer && !figure.isStill));
    for (const figure of this.all) this.group.add(figure.group);
  }

  /** `fraction` runs from the first frame to the last. */
  pose(fraction: number): void {
    for (const figure of this.all) figure.pose(clamp(fraction, 0, 1) * (this.footage.frames - 1));
  }

  /** Those that exist in the last pose. */
  present(): Figure[] {
    return this.all.filter((figure) => figure.group.visible);
  }

  find(entity: number): Figure | undefined {
    return this.present().find((figure) => figure.take.entity === entity);
  }
}
