// What all maps share: the grid and the land.

// Reads rings of steps on a grid. `readInteger` gives the next unsigned value, or undefined after the last.
function decodeRings(readInteger, stepsPerDegree) {
  const readSigned = () => {
    const zigzag = readInteger();
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  };
  const rings = [];
  for (let x = 0, y = 0, header; (header = readInteger()) !== undefined;) {
    const points = Array.from({ length: header >> 1 }, () => [(x += readSigned()), (y += readSigned())]);
    const after = (i) => points[(i + 1) % points.length];
    const area = sum(points.map(([x0, y0], i) => x0 * after(i)[1] - after(i)[0] * y0));
    if (area < 0 !== Boolean(header & 1)) points.reverse();
    // A long side is straight in degrees, and so curved on the map.
    const ring = [];
    points.forEach(([x0, y0], i) => {
      const dx = after(i)[0] - x0,
        dy = after(i)[1] - y0;
      const pieces = Math.ceil(Math.max(Math.abs(dx), Math.abs(dy)) / stepsPerDegree);
      for (let k = 0; k < pieces; k++)
        ring.push((x0 + (dx * k) / pieces) / stepsPerDegree, (y0 + (dy * k) / pieces) / stepsPerDegree);
    });
    if (area) rings.push(ring);
  }
  return { rings, isCut: true };
}

// tools/geodata/packed_shape.py describes the bytes.
function decodeLand(bytes) {
  const STEPS_PER_DEGREE = 200;
  const reader = new ByteReader(bytes);
  return decodeRings(() => (reader.isDone ? undefined : reader.whole()), STEPS_PER_DEGREE);
}

// The polygons of a species by layer name, as in ../outline_payload.h; empty if its outlines follow the cells.
async function readOutlines(species) {
  const { step, ...layers } = await readPart(`outlines/${species}`);
  const decode = (values) => {
    let index = 0;
    return decodeRings(() => values[index++], 1 / step[0]);
  };
  return Object.fromEntries(Object.entries(layers).map(([name, values]) => [name, decode(values)]));
}

// Null for a page without maps.
async function readWorld() {
  if (!pieceNode("land")) return null;
  const grid = new Grid(await readPart("grid"));
  return {
    grid,
    land: decodeLand(await readPiece("land")),
    // Both take a set of cells or nothing.
    shapeOf: (set) => set && new Mesh(grid, set).outline(),
    dotsOf: (set) => set && { degrees: grid.centres(set), resolution: set.resolution },
  };
}

const cellSize = (resolution) => `${asRounded(meanCellKm2(resolution))} km²`;
