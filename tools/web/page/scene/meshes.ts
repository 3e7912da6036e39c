// The level's and the parts' triangles, ready to draw.
import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  Material,
  MeshPhongMaterial,
  Plane,
} from "three";
import { call, MeshData, unpack } from "../api";

export interface Surface {
  material: string;
  geometry: BufferGeometry;
}

const loaded = new Map<string, Promise<Surface[]>>();

function surfacesOf(mesh: MeshData): Surface[] {
  const positions = new BufferAttribute(new Float32Array(unpack(mesh.positions)), 3);
  const indices = new Uint32Array(unpack(mesh.indices));
  const materials = new Uint32Array(unpack(mesh.material_indices));
  const byMaterial = new Map<string, number[]>();
  for (let n = 0; n < indices.length; n += 3) {
    const name = mesh.materials[materials[n / 3]] ?? "";
    const list = byMaterial.get(name) ?? [];
    list.push(indices[n], indices[n + 1], indices[n + 2]);
    byMaterial.set(name, list);
  }
  return [...byMaterial].map(([material, list]) => {
    const geometry = new BufferGeometry().setAttribute("position", positions);
    geometry.setIndex(new BufferAttribute(new Uint32Array(list), 1));
    return { material, geometry };
  });
}

export function loadMesh(id: string): Promise<Surface[]> {
  const surfaces = loaded.get(id) ?? call<MeshData>("mesh", { id }).then(surfacesOf);
  loaded.set(id, surfaces);
  return surfaces;
}

function colourOf(material: string): string {
  const known: [RegExp, string][] = [
    [/^$|stone|concrete/i, "#8d96a3"],
    [/wood|crate/i, "#c29560"],
    [/glass|water/i, "#9fd8f0"],
    [/leaves|grass/i, "#6d9e6b"],
  ];
  const hue = [...material].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return known.find(([pattern]) => pattern.test(material))?.[1] ?? `hsl(${hue}, 12%, 62%)`;
}

// Lines every metre, and stronger ones every five, that fade where they would crowd.
const gridShader = `
  float gridLines(vec3 place) {
    vec3 width = max(fwidth(place), 1e-6);
    vec3 facing = abs(normalize(cross(dFdx(place), dFdy(place))));
    vec3 line = (1.0 - min(abs(fract(place - 0.5) - 0.5) / width, 1.0))
        * step(facing, vec3(0.9)) * clamp(1.0 - 3.0 * width, 0.0, 1.0);
    return max(line.x, max(line.y, line.z));
  }`;

export function surfaceMaterial(name: string, isSeeThrough: boolean, cut?: Plane): Material {
  const material = new MeshPhongMaterial({
    color: colourOf(name),
    specular: "#000",
    side: DoubleSide,
    flatShading: true,
    transparent: isSeeThrough,
    opacity: isSeeThrough ? 0.3 : 1,
    depthWrite: !isSeeThrough,
    clippingPlanes: cut ? [cut] : [],
  });
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = `varying vec3 vPlace;\n${shader.vertexShader}`.replace(
      "#include <project_vertex>",
      "$&\nvPlace = (modelMatrix * vec4(transformed, 1.0)).xyz;",
    );
    shader.fragmentShader = `varying vec3 vPlace;${gridShader}\n${shader.fragmentShader}`.replace(
      "#include <color_fragment>",
      "$&\ndiffuseColor.rgb *= 1.0 - 0.13 * gridLines(vPlace) - 0.2 * gridLines(vPlace / 5.0);",
    );
  };
  return material;
}
