import { compressionsAlgorithms } from '@platformatic/kafka';

const SNAPPY_JAVA_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
/** The magic and two version numbers. */
const SNAPPY_JAVA_HEADER_BYTES = 16;

/** Java's clients write blocks, each after its length. Others write one bare block. */
function snappyBlocksOf(data: Buffer): Buffer[] {
  if (!data.subarray(0, SNAPPY_JAVA_MAGIC.length).equals(SNAPPY_JAVA_MAGIC)) return [data];
  const blocks: Buffer[] = [];
  for (let at = SNAPPY_JAVA_HEADER_BYTES; at < data.length; ) {
    const end = at + 4 + data.readUInt32BE(at);
    blocks.push(data.subarray(at + 4, end));
    at = end;
  }
  return blocks;
}

/** The library reads only a bare block, so without this it would stop at the first batch from a Java producer. */
export function addJavaSnappy(): void {
  const { snappy } = compressionsAlgorithms;
  const decompressBlock = snappy.decompressSync.bind(snappy);
  Object.assign(snappy, { decompressSync: (data: Buffer) => Buffer.concat(snappyBlocksOf(data).map(decompressBlock)) });
}
