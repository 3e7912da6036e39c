// Debian's three.js comes without types, so these are for the part of it that the page uses.

declare module "three" {
  export class Vector3 {
    constructor(x?: number, y?: number, z?: number);
    x: number;
    y: number;
    z: number;
    set(x: number, y: number, z: number): this;
    copy(other: Vector3): this;
    clone(): Vector3;
    fromArray(numbers: ArrayLike<number>, offset?: number): this;
    toArray(): [number, number, number];
    add(other: Vector3): this;
    addScaledVector(other: Vector3, scale: number): this;
    sub(other: Vector3): this;
    multiplyScalar(scale: number): this;
    cross(other: Vector3): this;
    lerp(other: Vector3, fraction: number): this;
    normalize(): this;
    setLength(length: number): this;
    length(): number;
    distanceTo(other: Vector3): number;
    applyAxisAngle(axis: Vector3, radians: number): this;
    applyMatrix4(matrix: Matrix4): this;
    applyQuaternion(rotation: Quaternion): this;
  }
  export class Euler {
    constructor(x: number, y: number, z: number, order: "YXZ");
  }
  export class Quaternion {
    copy(other: Quaternion): this;
    fromArray(numbers: ArrayLike<number>, offset?: number): this;
    toArray(): number[];
    slerp(other: Quaternion, fraction: number): this;
    setFromEuler(euler: Euler): this;
    setFromUnitVectors(from: Vector3, to: Vector3): this;
  }
  export class Matrix4 {
    set(...byRow: number[]): this;
    multiplyScalar(scale: number): this;
    makeRotationFromQuaternion(rotation: Quaternion): this;
  }
  export class Box3 {
    min: Vector3;
    max: Vector3;
    setFromObject(object: Object3D): this;
    setFromPoints(points: Vector3[]): this;
    getCenter(target: Vector3): Vector3;
    getSize(target: Vector3): Vector3;
    isEmpty(): boolean;
  }
  export class Plane {
    constructor(normal: Vector3, constant: number);
    constant: number;
  }
  export class Color {
    constructor(style: string);
  }
  export class Fog {
    constructor(colour: string, near: number, far: number);
  }

  export class Object3D {
    position: Vector3;
    quaternion: Quaternion;
    scale: Vector3;
    matrix: Matrix4;
    matrixAutoUpdate: boolean;
    visible: boolean;
    castShadow: boolean;
    receiveShadow: boolean;
    children: Object3D[];
    add(...objects: Object3D[]): this;
    remove(...objects: Object3D[]): this;
    lookAt(target: Vector3): void;
    updateMatrixWorld(force?: boolean): void;
  }
  export class Group extends Object3D {}
  export class Scene extends Object3D {
    fog: Fog | null;
  }
  export class Mesh extends Object3D {
    constructor(geometry: BufferGeometry, material: Material);
  }
  export class PerspectiveCamera extends Object3D {
    constructor(fovDegrees: number, aspect: number, near: number, far: number);
    fov: number;
    aspect: number;
    near: number;
    matrixWorldInverse: Matrix4;
    updateProjectionMatrix(): void;
  }
  export class HemisphereLight extends Object3D {
    constructor(sky: string, ground: string, intensity: number);
  }
  export class DirectionalLight extends Object3D {
    constructor(colour: string, intensity: number);
    target: Object3D;
    shadow: {
      bias: number;
      mapSize: { set(width: number, height: number): void };
      camera: Record<"left" | "right" | "top" | "bottom" | "near" | "far", number> & {
        updateProjectionMatrix(): void;
      };
    };
  }

  export class BufferAttribute {
    constructor(array: Float32Array | Uint32Array, itemSize: number);
    count: number;
    getY(index: number): number;
    setY(index: number, y: number): void;
  }
  export class BufferGeometry {
    attributes: { position: BufferAttribute };
    setAttribute(name: string, attribute: BufferAttribute): this;
    setIndex(indices: BufferAttribute): void;
    applyMatrix(matrix: Matrix4): this;
    rotateX(radians: number): this;
  }
  export class BoxBufferGeometry extends BufferGeometry {
    constructor(width: number, height: number, depth: number);
  }
  export class SphereBufferGeometry extends BufferGeometry {
    constructor(radius: number, slices: number, stacks: number);
  }
  export class CircleBufferGeometry extends BufferGeometry {
    constructor(radius: number, slices: number);
  }

  export const DoubleSide: number;
  export interface MaterialOptions {
    color?: string;
    emissive?: string;
    specular?: string;
    side?: number;
    flatShading?: boolean;
    transparent?: boolean;
    opacity?: number;
    depthWrite?: boolean;
    depthTest?: boolean;
    clippingPlanes?: Plane[];
  }
  export class Material {
    constructor(options: MaterialOptions);
    onBeforeCompile(shader: { vertexShader: string; fragmentShader: string }): void;
  }
  export class MeshBasicMaterial extends Material {}
  export class MeshPhongMaterial extends Material {}

  export class WebGLRenderer {
    constructor(options: { antialias: boolean; alpha: boolean });
    domElement: HTMLCanvasElement;
    localClippingEnabled: boolean;
    shadowMap: { enabled: boolean; autoUpdate: boolean; needsUpdate: boolean };
    setPixelRatio(ratio: number): void;
    setSize(width: number, height: number, updateStyle: boolean): void;
    render(scene: Scene, camera: PerspectiveCamera): void;
  }
}

declare module "three-orbit-controls" {
  import { PerspectiveCamera, Vector3 } from "three";

  export class OrbitControls {
    constructor(camera: PerspectiveCamera, element: HTMLElement);
    enabled: boolean;
    enableKeys: boolean;
    target: Vector3;
    update(): void;
    addEventListener(type: "change" | "start", listener: () => void): void;
  }
}
