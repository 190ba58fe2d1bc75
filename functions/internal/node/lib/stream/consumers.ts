import { Buffer } from "../internal/buffer";

async function blob(stream: AsyncIterable<BlobPart>): Promise<Blob> {
  const parts: BlobPart[] = [];
  for await (const chunk of stream) parts.push(chunk);
  return new Blob(parts);
}

const arrayBuffer = async (stream: AsyncIterable<BlobPart>) => (await blob(stream)).arrayBuffer();
const text = async (stream: AsyncIterable<BlobPart>) => (await blob(stream)).text();

export default {
  blob,
  arrayBuffer,
  text,
  buffer: async (stream: AsyncIterable<BlobPart>) => Buffer.from(await arrayBuffer(stream)),
  json: async (stream: AsyncIterable<BlobPart>) => JSON.parse(await text(stream)),
};
