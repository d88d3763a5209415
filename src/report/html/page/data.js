// Reads the pieces that ../page.c wrote, and the parts that ../part.h describes.

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

const pieceNode = (name) =>
  document.getElementById(btoa(String.fromCharCode(...new TextEncoder().encode(name))));

async function readPiece(name) {
  const text = atob(pieceNode(name).textContent);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const inflated = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}

class ByteReader {
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  get isDone() {
    return this.at >= this.bytes.length;
  }

  take(count) {
    return this.bytes.slice(this.at, (this.at += count));
  }

  whole() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  cellSet() {
    const resolution = this.whole();
    const cells = [];
    for (let next = 0; ;) {
      next += this.whole();
      const end = next + this.whole();
      if (end === next) return { resolution, cells: new Uint32Array(cells) };
      while (next < end) cells.push(next++);
    }
  }
}

// An object of the part's entries; empty if the page has no such part.
async function readPart(name) {
  const entries = {};
  if (!pieceNode(name)) return entries;
  const reader = new ByteReader(await readPiece(name));
  const kinds = {
    c: () => reader.cellSet(),
    w: () => Uint32Array.from({ length: reader.whole() }, () => reader.whole()),
    r: () => new Float64Array(reader.take(8 * reader.whole()).buffer),
  };
  while (!reader.isDone) {
    const entry = utf8.decode(reader.take(reader.bytes.indexOf(0, reader.at) - reader.at));
    entries[entry] = kinds[String.fromCharCode(reader.take(2)[1])]();
  }
  return entries;
}

const readSheet = (fit, species) => readPart(`${fit}/${species}`);

function splitCsv(text) {
  const field = /"((?:[^"]|"")*)"|[^,\n]*/y;
  const lines = [];
  for (let at = 0; at < text.length;) {
    const plain = text.slice(at, text.indexOf("\n", at));
    if (!plain.includes('"')) {
      lines.push(plain.split(","));
      at += plain.length + 1;
      continue;
    }
    const fields = [];
    do {
      field.lastIndex = at;
      const [whole, quoted] = field.exec(text);
      fields.push(quoted?.replaceAll('""', '"') ?? whole);
      at += whole.length + 1;
    } while (text[at - 1] === ",");
    lines.push(fields);
  }
  return lines;
}

// A table that the command also wrote as a file, as an object of texts for each row.
async function readTable(name) {
  const [columns, ...lines] = splitCsv(utf8.decode(await readPiece(name)));
  // The writer puts an apostrophe before what a spreadsheet would take for a formula.
  const unguard = (text) => (text[0] === "'" && /^'+[=+\-@]/.test(text) ? text.slice(1) : text);
  return lines.map((fields) => {
    const row = {};
    columns.forEach((column, i) => (row[column] = unguard(fields[i])));
    return row;
  });
}
