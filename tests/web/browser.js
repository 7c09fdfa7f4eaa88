// Serves the page, and drives it in Chromium by the labels of its controls.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const { SITE, SHOTS } = process.env;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml" };
/** It only catches a hang. */
const PATIENCE = Number(process.env.PATIENCE ?? 180_000);

/** Opens a browser and a server with no special headers. Both are closed when `test` ends. */
export async function openBrowser(test, { webGpu }) {
  assert(SITE, "set SITE to the folder that assets/web/build.sh made");
  const server = createServer(async (request, response) => {
    const name = request.url.endsWith("/") ? "index.html" : basename(request.url);
    const bytes = await readFile(join(SITE, name)).catch(() => null);
    response.writeHead(bytes ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  const gpu = webGpu ? ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"] : [];
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [...quiet, ...gpu, "--enable-unsafe-swiftshader"],
  });
  test.after(() => browser.close().finally(() => server.close()));
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(PATIENCE);
  const site = `http://127.0.0.1:${server.address().port}/course/`;
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.stack));

  const controls = () => page.evaluate(() => window.upsweepControls?.() ?? []);
  const shoot = (name) => SHOTS && page.screenshot({ path: join(SHOTS, `${webGpu ? "webgpu" : "webgl"}-${name}.png`) });

  /** The first control whose label is, or matches, `wanted`, once it has stopped moving. */
  async function see(wanted, role) {
    const fits = ({ label, role: own }) => (wanted.test?.(label) ?? label === wanted) && (!role || own === role);
    let [all, last] = [[], undefined];
    for (const started = Date.now(); Date.now() - started < PATIENCE && !errors.length; ) {
      all = await controls();
      const found = all.find(fits);
      if (found && String(found.box) === String(last?.box)) return found;
      last = found;
      await frame();
    }
    await shoot("failure");
    errors.push(await page.locator("#notice").textContent());
    assert.fail(`no ${wanted} among ${all.map(({ label }) => label).join(" | ")}\n${errors.splice(0).join("\n")}`);
  }

  async function frame() {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await sleep(30);
  }

  async function click(wanted, role) {
    const [left, top, right, bottom] = (await see(wanted, role)).box;
    await page.mouse.move((left + right) / 2, (top + bottom) / 2);
    await frame();
    await page.mouse.click((left + right) / 2, (top + bottom) / 2);
    await frame();
  }

  return { page, site, requests, see, click, frame, shoot };
}
