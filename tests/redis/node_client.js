// Drives the module with node-redis's own Bloom commands. The argument is the server's port.
const assert = require("assert");
const { createClient } = require("redis");

async function main() {
  const client = createClient({ socket: { host: "127.0.0.1", port: Number(process.argv[2]) } });
  await client.connect();
  const bf = client.bf;

  assert.equal(await bf.reserve("users", 1e-6, 2, { EXPANSION: 3 }), "OK");
  assert.equal(await bf.add("users", "alice"), true);
  assert.deepEqual(await bf.mAdd("users", ["bob", "alice", "carol"]), [true, false, true]);
  assert.deepEqual(await bf.insert("users", ["dave"], { NOCREATE: true }), [true]);
  assert.equal(await bf.exists("users", "bob"), true);
  assert.deepEqual(await bf.mExists("users", ["dave", "erin"]), [true, false]);
  const { size, ...figures } = await bf.info("users");
  assert.ok(size > 0);
  assert.deepEqual(figures, {
    capacity: 8,
    numberOfFilters: 2,
    numberOfInsertedItems: 4,
    expansionRate: 3,
  });

  const binary = client.commandOptions({ returnBuffers: true });
  for (let piece = { iterator: 0 }; ; ) {
    piece = await bf.scanDump(binary, "users", piece.iterator);
    if (piece.iterator === 0) break;
    await bf.loadChunk("copy", piece.iterator, piece.chunk);
  }
  assert.deepEqual(await bf.mExists("copy", ["dave", "erin"]), [true, false]);
  await client.quit();
  console.log("done");
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
