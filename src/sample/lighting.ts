// Studio lighting, precomputed for every surface slope.

/** The intensity and the exponent of the specular highlights, and the weight of the environment reflection. */
const FINISHES = {
  leather: { gloss: 50, shininess: 14, reflectivity: 0 },
  patent: { gloss: 135, shininess: 55, reflectivity: 0.12 },
  suede: { gloss: 10, shininess: 3, reflectivity: 0 },
  metallic: { gloss: 70, shininess: 22, reflectivity: 0.75 },
};

export type Finish = keyof typeof FINISHES;

const TABLE_SIZE = 256;
const MAX_SLOPE = 2;
const tableCache = new Map<Finish, Float32Array>();

function computeLightingTable(finish: Finish): Float32Array {
  const { gloss, shininess, reflectivity } = FINISHES[finish];
  const table = new Float32Array(TABLE_SIZE * TABLE_SIZE * 2);
  for (let index = 0; index < TABLE_SIZE * TABLE_SIZE; index++) {
    const slopeX = (((index % TABLE_SIZE) * 2) / TABLE_SIZE - 1) * MAX_SLOPE;
    const slopeY = ((Math.floor(index / TABLE_SIZE) * 2) / TABLE_SIZE - 1) * MAX_SLOPE;
    const z = 1 / Math.sqrt(1 + slopeX * slopeX + slopeY * slopeY);
    const x = -slopeX * z;
    const y = -slopeY * z;
    const diffuse = 0.36 + 0.76 * Math.max(0, -0.36 * x - 0.5 * y + 0.79 * z);
    const environment = 0.86 + 0.26 * Math.cos(8 * (x + 0.7 * y + 0.22)) - 0.22 * y - 0.2 * (1 - z);
    const keyLight = Math.exp(-shininess * (0.7 * (x + 0.22) ** 2 + (y + 0.27) ** 2));
    const fillLight = Math.exp(-shininess * (1.5 * (x - 0.52) ** 2 + 0.3 * (y + 0.1) ** 2));
    table[2 * index] = diffuse + reflectivity * (environment - diffuse);
    table[2 * index + 1] = gloss * (keyLight + 0.4 * fillLight) + 14 * (1 - z);
  }
  return table;
}

/** Pairs of values: the diffuse factor for the surface colour, and the specular term that is added to it. */
export function getLightingTable(finish: Finish): Float32Array {
  const table = tableCache.get(finish) ?? computeLightingTable(finish);
  tableCache.set(finish, table);
  return table;
}

function quantiseSlope(slope: number): number {
  const position = ((slope / MAX_SLOPE + 1) * TABLE_SIZE) / 2;
  return position < 0 ? 0 : position > TABLE_SIZE - 1 ? TABLE_SIZE - 1 : position | 0;
}

/** Returns the index of a slope's pair in the lighting table. */
export function getLightingIndex(slopeX: number, slopeY: number): number {
  return 2 * (quantiseSlope(slopeY) * TABLE_SIZE + quantiseSlope(slopeX));
}
