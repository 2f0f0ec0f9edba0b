// The faces of a 3-D machine, or of a 2-D torus bent into a ring, as seen from one direction.

/** @typedef {(x: number, y: number, z: number) => [number, number, number]} Projection to x, y and nearness */

/** Faces that look towards the viewer, farthest first. */
export class Faces {
  count = 0;

  /** @param {number} most */
  constructor(most) {
    this.corners = new Float32Array(8 * most);
    this.node = new Int32Array(most);
    /** The node in front of each face, or -1. */
    this.cover = new Int32Array(most);
    /** The node beyond each of its four sides, or -1. */
    this.beside = new Int32Array(4 * most);
    this.light = new Float32Array(most);
  }

  /** @param {number} node @param {number} cover @param {number} light @returns {number} the face's index */
  add(node, cover, light) {
    this.node[this.count] = node;
    this.cover[this.count] = cover;
    this.light[this.count] = light;
    return this.count++;
  }

  /** @param {number} face */
  middle(face) {
    const { corners } = this;
    return [0, 1].map((axis) => (corners[8 * face + axis] + corners[8 * face + 4 + axis]) / 2);
  }

  /** @param {number} face @param {number} x @param {number} y */
  contains(face, x, y) {
    let signs = 0;
    for (let side = 0; side < 8; side += 2) {
      const [from, to] = [8 * face + side, 8 * face + ((side + 2) & 7)];
      const { corners: c } = this;
      signs += Math.sign(
        (c[to] - c[from]) * (y - c[from + 1]) - (c[to + 1] - c[from + 1]) * (x - c[from]),
      );
    }
    return Math.abs(signs) === 4;
  }
}

/** @param {number[]} sides @param {Projection} project takes a corner's coordinates, from 0 to each side */
export function cubeFaces(sides, project) {
  const strides = [1, sides[0], sides[0] * sides[1]];
  const origin = project(0, 0, 0);
  const axes = [project(1, 0, 0), project(0, 1, 0), project(0, 0, 1)].map((end) =>
    end.map((v, i) => v - origin[i]),
  );
  const toward = axes.map(([, , nearness]) => (nearness > 0 ? 1 : -1));
  const faces = new Faces(3 * strides[2] * sides[2]);
  const at = [0, 0, 0];
  const neighbour = (
    /** @type {number} */ node,
    /** @type {number} */ axis,
    /** @type {number} */ by,
  ) => (at[axis] + by < 0 || at[axis] + by >= sides[axis] ? -1 : node + by * strides[axis]);

  for (let rank = 0; rank < strides[2] * sides[2]; rank++) {
    let [node, x, y] = [0, origin[0], origin[1]];
    for (let axis = 0; axis < 3; axis++) {
      const step = Math.floor(rank / strides[axis]) % sides[axis];
      at[axis] = toward[axis] > 0 ? step : sides[axis] - 1 - step;
      node += at[axis] * strides[axis];
      x += at[axis] * axes[axis][0];
      y += at[axis] * axes[axis][1];
    }
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3,
        v = (axis + 2) % 3,
        near = toward[axis] > 0 ? 1 : 0;
      const face = faces.add(node, neighbour(node, axis, toward[axis]), [0.76, 0.88, 1][axis]);
      for (let corner = 0; corner < 4; corner++) {
        const alongU = corner === 1 || corner === 2 ? 1 : 0,
          alongV = corner >> 1;
        faces.corners[8 * face + 2 * corner] =
          x + near * axes[axis][0] + alongU * axes[u][0] + alongV * axes[v][0];
        faces.corners[8 * face + 2 * corner + 1] =
          y + near * axes[axis][1] + alongU * axes[u][1] + alongV * axes[v][1];
        faces.beside[4 * face + corner] = neighbour(
          node,
          corner & 1 ? u : v,
          corner === 1 || corner === 2 ? 1 : -1,
        );
      }
    }
  }
  return faces;
}

export const TUBE = 0.42; // its radius, against the ring's 1

/** A point of the ring, at shares of a turn around it and around its tube. @param {number} around @param {number} through @returns {[number, number, number]} */
export function ringPoint(around, through, tube = TUBE) {
  const radius = 1 + tube * Math.cos(2 * Math.PI * through);
  const angle = 2 * Math.PI * around;
  return [
    radius * Math.cos(angle),
    radius * Math.sin(angle),
    tube * Math.sin(2 * Math.PI * through),
  ];
}

/** The longer axis goes around the ring. @param {number[]} sides @param {Projection} project */
export function ringFaces(sides, project) {
  const [long, short] = sides[0] >= sides[1] ? [0, 1] : [1, 0];
  const strides = [1, sides[0]];
  // A small machine's cells are cut into several faces, so that the ring is round.
  const [cutsA, cutsB] = [Math.ceil(64 / sides[long]), Math.ceil(28 / sides[short])];
  const [countA, countB] = [sides[long] * cutsA, sides[short] * cutsB];
  const nodeOf = (/** @type {number} */ a, /** @type {number} */ b) =>
    Math.floor(((a + countA) % countA) / cutsA) * strides[long] +
    Math.floor(((b + countB) % countB) / cutsB) * strides[short];
  const point = (/** @type {number} */ a, /** @type {number} */ b, tube = TUBE) =>
    project(...ringPoint(a / countA, b / countB, tube));

  const seen = [];
  for (let a = 0; a < countA; a++) {
    for (let b = 0; b < countB; b++) {
      const nearness = point(a + 0.5, b + 0.5)[2];
      const facing = point(a + 0.5, b + 0.5, TUBE + 1)[2] - nearness;
      if (facing > -0.1) seen.push({ a, b, nearness, facing });
    }
  }
  const faces = new Faces(seen.length);
  for (const { a, b, facing } of seen.sort((one, other) => one.nearness - other.nearness)) {
    const face = faces.add(nodeOf(a, b), -1, 0.7 + 0.3 * Math.max(0, facing));
    const corners = [point(a, b), point(a + 1, b), point(a + 1, b + 1), point(a, b + 1)];
    faces.corners.set(
      corners.flatMap(([x, y]) => [x, y]),
      8 * face,
    );
    faces.beside.set(
      [nodeOf(a, b - 1), nodeOf(a + 1, b), nodeOf(a, b + 1), nodeOf(a - 1, b)],
      4 * face,
    );
  }
  return faces;
}
