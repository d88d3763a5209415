// A set of cells with their shared corners and their neighbours, from which any part of it is outlined.

// The same for a place on an edge, whichever face it is given on.
function placeKey(a, b, c, wa, wb, wc) {
  if (!wa) a = 12;
  if (!wb) b = 12;
  if (!wc) c = 12;
  const lowest = Math.min(a, b, c);
  const [first, second] =
    lowest === a ? [wa, b < c ? wb : wc] : lowest === b ? [wb, a < c ? wa : wc] : [wc, a < b ? wa : wb];
  return (((1 << a) | (1 << b) | (1 << c)) * (SIDE + 1) + first) * (SIDE + 1) + second;
}

class Mesh {
  constructor(grid, { cells, resolution }) {
    this.cells = cells;
    this.resolution = resolution;
    this.corners = new Int32Array(6 * cells.length); // a cell's side starts at the corner of the same number
    this.vectors = new Float64Array(3 * this.corners.length); // of the corners
    this.cornerCount = 0;
    // Open addressing, which is several times quicker than a Map for such keys.
    const mask = 2 ** Math.ceil(Math.log2(this.corners.length * 1.2 + 1)) - 1;
    const keys = new Float64Array(mask + 1),
      numbers = new Int32Array(mask + 1);
    let side = 0;
    const addCorner = (a, b, c, wa, wb, wc) => {
      const key = placeKey(a, b, c, wa, wb, wc);
      let slot = (Math.imul(key | 0, 0x9e3779b1) >>> 8) & mask;
      while (keys[slot] && keys[slot] !== key) slot = (slot + 1) & mask;
      if (!keys[slot]) {
        keys[slot] = key;
        numbers[slot] = this.cornerCount;
        grid.putVector(a, b, c, wa, wb, wc, this.vectors, 3 * this.cornerCount++);
      }
      this.corners[side++] = numbers[slot];
    };
    for (const cell of cells) grid.visitCorners(cell, resolution, addCorner);
    this.joinSides();
  }

  vectorOf(corner) {
    return [this.vectors[3 * corner], this.vectors[3 * corner + 1], this.vectors[3 * corner + 2]];
  }

  endOf(side) {
    return this.corners[side % 6 === 5 ? side - 5 : side + 1];
  }

  // Sets `across`: the cell over each side, or -1. Over a pentagon's empty side lies the pentagon itself.
  joinSides() {
    const latest = new Int32Array(this.cornerCount).fill(-1);
    const earlier = new Int32Array(this.corners.length); // lists the sides that start at a corner
    for (let side = 0; side < this.corners.length; side++) {
      earlier[side] = latest[this.corners[side]];
      latest[this.corners[side]] = side;
    }
    this.across = new Int32Array(this.corners.length);
    for (let side = 0; side < this.corners.length; side++) {
      let other = latest[this.endOf(side)];
      while (other >= 0 && this.endOf(other) !== this.corners[side]) other = earlier[other];
      this.across[side] = Math.floor(other / 6);
    }
  }

  // The position of a cell of the mesh's resolution, or -1.
  find(cell) {
    let low = 0;
    for (let high = this.cells.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.cells[middle] < cell) low = middle + 1;
      else high = middle;
    }
    return this.cells[low] === cell ? low : -1;
  }

  // The position of the cell that holds a place, or -1.
  cellAt(place) {
    const least = 1 - meanCellKm2(this.resolution) / EARTH_KM ** 2;
    const corner = (side) => this.vectorOf(this.corners[side]);
    const isToLeft = (side) => dot(cross(corner(side), this.vectorOf(this.endOf(side))), place) >= -1e-15;
    return this.cells.findIndex(
      (_, i) => dot(corner(6 * i), place) > least && [0, 1, 2, 3, 4, 5].every((k) => isToLeft(6 * i + k)),
    );
  }

  // Twice the triangle between alternate corners.
  cellKm2(index) {
    const corner = (side) => this.vectorOf(this.corners[6 * index + side]);
    return dot(corner(0), cross(corner(2), corner(4))) * EARTH_KM ** 2;
  }

  // The shape of the cells that pass the test: rings of longitudes and latitudes, with the inside to the left.
  outline(test = () => true) {
    const isInside = new Uint8Array(this.cells.length).map((_, index) => test(index));
    const next = new Int32Array(this.cornerCount).fill(-1);
    for (let index = 0; index < isInside.length; index++)
      for (let side = 6 * index; isInside[index] && side < 6 * index + 6; side++)
        if (this.across[side] < 0 || !isInside[this.across[side]])
          next[this.corners[side]] = this.endOf(side);
    const rings = [];
    for (let start = 0; start < next.length; start++) {
      if (next[start] < 0) continue;
      const ring = [];
      for (let corner = start, following; (following = next[corner]) >= 0; corner = following) {
        ring.push(...degreesAt(...this.vectorOf(corner)));
        next[corner] = -1;
      }
      rings.push(ring);
    }
    return { rings, isWholeGlobe: rings.length === 0 && isInside.includes(1) };
  }
}
