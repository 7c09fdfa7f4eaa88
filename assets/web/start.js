// Fetches the program and starts it.

import { fail, useProgram } from "./host.js";
import start from "./upsweep.js";

// It is stored packed, since not every web host packs what it serves.
async function fetchProgram() {
  const response = await fetch("upsweep.bin");
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  const unpacked = response.body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked, { headers: { "Content-Type": "application/wasm" } });
}

addEventListener("error", (event) => fail(event.message));
addEventListener("unhandledrejection", (event) => fail(String(event.reason)));
try {
  useProgram(await start({ module_or_path: fetchProgram() }));
} catch (error) {
  fail(`It could not be loaded: ${error}`);
}
