// The page as a student meets it. SITE is its folder, UPSWEEP the desktop program, and SHOTS a folder for screenshots.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { deflateSync } from "node:zlib";

import { openBrowser } from "./browser.js";

const frozen = readFileSync(new URL("../formats/link-v1.txt", import.meta.url), "utf8").trim().split("#")[1];
const linkTo = (run) => `v1.${deflateSync(`(preset: (title: "Mine", run: (${run})))`).toString("base64url")}`;
const HEAVY = linkTo("data: Generate(length: 8000000), workload: Mandelbrot, threads: 4");

function onDesktop(what) {
  return JSON.parse(execFileSync(process.env.UPSWEEP, ["run", what, "--json"], { encoding: "utf8" }));
}

for (const webGpu of [true, false]) {
  test(webGpu ? "with WebGPU" : "with only WebGL", async (all) => {
    const { page, site, requests, see, click, frame, shoot } = await openBrowser(all, { webGpu });
    const folder = mkdtempSync(join(tmpdir(), "upsweep-"));
    all.after(() => rmSync(folder, { recursive: true }));
    const follow = (fragment) => page.goto(`${site}#${fragment}`);

    await all.test("a link opens, with its operator", async () => {
      await follow(frozen);
      await see("A frozen link");
      await see("2,000");
      await see(/[Ss]imulated clock/);
      assert(await page.locator("#notice").isHidden());
      await shoot("link");
    });

    await all.test("a lesson is played through, and survives a reload", async () => {
      await follow("lesson-01-trees");
      await click("Next");
      await click("3", "Button");
      await see("You predicted 3. The run says: 7.");
      await shoot("lesson");
      await page.reload();
      await see("You predicted 3. The run says: 7.");
      await click("Next");
      await see(/What it saves is waiting/);
      await click("Next");
      await click("5", "Button");
      await click("Finish");
      await see("A course in parallel patterns");
    });

    await all.test("a slider is dragged, and the desktop program opens the link to that", async () => {
      await follow("stealing-on-a-ramp");
      await see(/64 chunks/);
      const [left, top, right, bottom] = (await see("Chunk slider")).box;
      await page.mouse.move((left + right) / 2, (top + bottom) / 2);
      await page.mouse.down();
      await frame();
      await page.mouse.move(right - 2, (top + bottom) / 2, { steps: 4 });
      await frame();
      await page.mouse.up();
      await see(/edited/);
      await click("Export");
      await click(/Copy link/);
      await see("The link is on the clipboard.");
      await shoot("slider");
      assert(onDesktop(page.url()).plan.chunks < 64);
    });

    await all.test("a GPU scan runs, or says why not", async () => {
      await follow(linkTo("algorithm: SinglePassScan, backend: Gpu, type: U32, data: Generate(kind: Ones, length: 20000)"));
      await click("Discard changes");
      await see(webGpu ? "20,000" : /lacks WebGPU.*desktop program/);
      if (webGpu) await Promise.all([see("Exactly right"), see(/oftware adapter/)]);
      await shoot("gpu");
    });

    await all.test("a table is opened, and the preset that is saved gives the same sum on the desktop", async () => {
      await follow("static-on-a-ramp");
      await see("Static blocks on a ramp");
      writeFileSync(join(folder, "weather.csv"), "day,rain\r\n1,1200\r\n2,34\r\n3,4000\r\n");
      await click("Open…");
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), click("Browse…")]);
      await chooser.setFiles(join(folder, "weather.csv"));
      await click("rain", "Button");
      await see("5,234");
      await shoot("table");
      await click("Save", "Button");
      await click(/Save preset/);
      const [download] = await Promise.all([page.waitForEvent("download"), click("Save file")]);
      await download.saveAs(join(folder, download.suggestedFilename()));
      assert.equal(onDesktop(join(folder, download.suggestedFilename())).result, 5234);
    });

    await all.test("a lab is handed in, and a program's recording, a sweep and a picture all work", async () => {
      const save = async (label) => {
        const [download] = await Promise.all([page.waitForEvent("download"), click(label)]);
        await download.saveAs(join(folder, download.suggestedFilename()));
        return join(folder, download.suggestedFilename());
      };
      await follow("lab-2-find-the-fault");
      await click("double-chunk", "Button");
      await click(/^Hand in 1/);
      await see("Your name");
      await page.keyboard.type("Group 7");
      const grade = ["grade", "lab-2-find-the-fault", await save("Save file"), "--json"];
      const [marked] = JSON.parse(execFileSync(process.env.UPSWEEP, grade, { encoding: "utf8" })).hand_ins;
      assert.deepEqual([marked.name, marked.score], ["Group 7", 1]);

      await click("Open…");
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), click("Browse…")]);
      await chooser.setFiles(new URL("../formats/recording-v2-program.upsweep", import.meta.url).pathname);
      await see("Whole program");
      await shoot("program");

      await follow(linkTo("data: Generate(length: 256), workload: Ramp"));
      await see(/^256 items/);
      await click("Tune");
      await click("Start the sweep");
      await see(/^Save the best/);
      await shoot("sweep");
      await click("Export");
      await click(/Picture or animation/);
      assert.equal(readFileSync(await save("Save file")).toString("latin1", 1, 4), "PNG");
      await click("Explore");
    });

    await all.test("a heavy link asks first, and can be cancelled while it runs", async () => {
      await follow(HEAVY);
      await click("Run it");
      await see(/^Cancel/);
      await page.keyboard.press("Escape");
      await see("Cancelled.");
    });

    await all.test("after a failure, a reload brings the work back", async () => {
      await page.evaluate(() => document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext());
      await page.getByRole("alert").getByText(/settings and progress are kept/).waitFor();
      await shoot("stopped");
      await page.getByRole("button", { name: "Reload" }).click();
      await page.waitForLoadState();
      await see(/Mine did not finish/);
    });

    assert.deepEqual(requests.filter((url) => !url.startsWith(site)), []);
  });
}

test("a browser that cannot pause work still runs it, and stops what is too long", async (own) => {
  const { page, site, see, click } = await openBrowser(own, { webGpu: false });
  await page.addInitScript(() => delete WebAssembly.Suspending && delete WebAssembly.promising);
  await page.goto(`${site}#${frozen}`);
  await see("2,000");
  await page.goto(`${site}#${linkTo("data: Generate(length: 60000000), workload: Mandelbrot")}`);
  await click("Run it");
  await page.getByRole("alert").getByText(/cannot pause long work/).waitFor();
});
