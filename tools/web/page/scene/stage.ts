// The 3D view: a level, its light and a camera. It draws only when it is asked to.
import {
  Box3,
  DirectionalLight,
  Fog,
  Group,
  HemisphereLight,
  Mesh,
  PerspectiveCamera,
  Plane,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { StageData, Triple } from "../api";
import { html } from "../dom";
import { loadMesh, surfaceMaterial } from "./meshes";
import { Overlay } from "./overlay";

const HAZE = "#c4d2e2";

/** Without one, as on a remote desktop, smoothing edges would take most of each frame's time. */
function hasGpu(): boolean {
  const context = html("canvas").getContext("webgl", { failIfMajorPerformanceCaveat: true });
  const names = context?.getExtension("WEBGL_debug_renderer_info");
  const name = names ? String(context?.getParameter(names.UNMASKED_RENDERER_WEBGL)) : "";
  return context !== null && !/SwiftShader|llvmpipe/.test(name);
}

/** The camera's space has Y up, is right-handed, and is in metres. `world` has the game's. */
export class Stage {
  readonly camera = new PerspectiveCamera(60, 1, 0.05, 5000);
  readonly world = new Group();
  readonly element: HTMLElement;
  /** The level's, in the camera's space. */
  readonly bounds = new Box3();
  /** Hides the level above a height. */
  readonly cut = new Plane(new Vector3(0, -1, 0), 1e9);
  metre = 1;

  private readonly scene = new Scene();
  private readonly level = new Group();
  private readonly sun = new DirectionalLight("#fff1dc", 0.5);
  private readonly renderer = new WebGLRenderer({ antialias: hasGpu(), alpha: true });
  private readonly marks = html("canvas");
  private shown = "";
  private isDrawDue = false;
  private rendered: string | undefined;

  /**
   * `pose` moves things before each drawing, and `annotate` draws over it. If `pose` returns the
   * same as last time and the camera has not moved, only that overlay is drawn.
   */
  constructor(
    description: string,
    private readonly pose: () => string | undefined,
    private readonly annotate: (overlay: Overlay) => void,
  ) {
    this.element = html(
      "div",
      { id: "stage", tabindex: 0, role: "application", "aria-label": description },
      this.renderer.domElement,
      this.marks,
    );
    const fill = new DirectionalLight("#d5e4ff", 0.22);
    fill.position.set(-0.7, 0.25, 0.35);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(2048, 2048);
    this.sun.shadow.bias = -0.0015;
    this.scene.add(
      this.world,
      this.sun,
      this.sun.target,
      fill,
      new HemisphereLight("#e3edff", "#5d5a58", 0.72),
    );
    this.world.add(this.level);
    this.world.matrixAutoUpdate = false;
    this.renderer.localClippingEnabled = true;
    // Only the level casts shadows, so they are drawn once.
    this.renderer.shadowMap.enabled = true;
    this.renderer.shadowMap.autoUpdate = false;
    new ResizeObserver(() => this.resize()).observe(this.element);
  }

  async show(stage: StageData, metre: number): Promise<void> {
    const key = JSON.stringify([stage, metre]);
    if (key === this.shown) return;
    const surfaces = stage.level ? await loadMesh(stage.level) : [];
    this.shown = key;
    this.metre = metre;
    const [s, hand] = [1 / metre, stage.left_handed ? -1 / metre : 1 / metre];
    const [up, back] = stage.z_up
      ? [
          [0, 0, s],
          [0, -hand, 0],
        ]
      : [
          [0, s, 0],
          [0, 0, hand],
        ];
    this.world.matrix.set(s, 0, 0, 0, ...up, 0, ...back, 0, 0, 0, 0, 1);

    this.level.remove(...this.level.children);
    for (const { material, geometry } of surfaces) {
      const isSeeThrough = stage.see_through.includes(material);
      const mesh = new Mesh(geometry, surfaceMaterial(material, isSeeThrough, this.cut));
      mesh.castShadow = !isSeeThrough;
      mesh.receiveShadow = true;
      this.level.add(mesh);
    }
    this.world.updateMatrixWorld(true);
    this.lightLevel();
    this.redraw();
  }

  /** From the game's space to the camera's. */
  place(point: Triple): Vector3 {
    return new Vector3(...point).applyMatrix4(this.world.matrix);
  }

  redraw(): void {
    if (this.isDrawDue) return;
    this.isDrawDue = true;
    requestAnimationFrame(() => {
      this.isDrawDue = false;
      const { camera } = this;
      const posed = this.pose();
      const view = `${posed} ${camera.position.toArray()} ${camera.quaternion.toArray()} ${camera.fov}`;
      camera.updateProjectionMatrix();
      if (posed === undefined || view !== this.rendered) this.renderer.render(this.scene, camera);
      this.rendered = view;
      this.annotate(new Overlay(this.marks, this.camera));
    });
  }

  private lightLevel(): void {
    if (this.bounds.setFromObject(this.level).isEmpty()) return;
    const reach = this.bounds.getSize(new Vector3()).length() / 2;
    this.bounds.getCenter(this.sun.target.position);
    this.sun.position.set(0.45, 0.8, 0.55).setLength(reach).add(this.sun.target.position);
    Object.assign(this.sun.shadow.camera, {
      left: -reach,
      right: reach,
      top: reach,
      bottom: -reach,
      near: 0,
      far: 2 * reach,
    });
    this.sun.shadow.camera.updateProjectionMatrix();
    this.scene.fog = new Fog(HAZE, reach / 4, 6 * reach);
    this.renderer.shadowMap.needsUpdate = true;
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.element;
    this.renderer.setPixelRatio(devicePixelRatio);
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.rendered = undefined;
    this.camera.aspect = clientWidth / Math.max(clientHeight, 1);
    this.redraw();
  }
}
