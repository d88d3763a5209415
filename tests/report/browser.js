// Opens reports from disk in Chromium, and fails a test on any console error or network request.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { folder, root } from "./inputs.js";

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(path.delimiter).flatMap((dir) =>
    names.map((name) => path.join(dir, name)),
  );
  const found = process.env.CHROMIUM ?? onPath.find((file) => fs.existsSync(file));
  assert.ok(found, "Install Chromium, or give its path as CHROMIUM");
  return found;
}

export const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu"] });
const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });

class Report {
  // Of the section in view.
  find(selector) {
    return page.locator("[role=tabpanel]:not([hidden])").locator(selector);
  }

  // Waits for the section, for its picked species, and for the maps to be painted.
  async settle() {
    await page.waitForFunction(() => {
      const panel = document.querySelector("[role=tabpanel]:not([hidden])");
      return panel?.firstChild && !panel.querySelector(".details[aria-label]:not([aria-busy=false])");
    });
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  }

  async show(tab) {
    await page.locator("[role=tab]", { hasText: tab }).click();
    await this.settle();
    return page.locator("[role=tabpanel]:not([hidden])").innerText();
  }

  async pick(search) {
    await this.find("input[type=search]").fill(search);
    await page.keyboard.press("Enter");
    await this.settle();
    return this.find(".details").innerText();
  }

  // How many pixels of a map have a colour, such as "#f09a4a".
  pixels(colour, map = 0) {
    return this.find("canvas")
      .nth(map)
      .evaluate((canvas, hex) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const expected = new Uint32Array(
          Uint8Array.from([...hex.match(/\w\w/g), "ff"], (byte) => parseInt(byte, 16)).buffer,
        );
        return new Uint32Array(data.buffer).reduce((count, pixel) => count + (pixel === expected[0]), 0);
      }, colour);
  }

  // Runs a function in the page with a second copy of its scripts in scope, but for the one that starts it.
  withScripts(run, argument) {
    const scripts = path.join(root, "src/report/html/page");
    const names = fs.readdirSync(scripts).filter((name) => name.endsWith(".js") && name !== "main.js");
    const source = names.sort().map((name) => fs.readFileSync(path.join(scripts, name), "utf8"));
    return page.evaluate(`(() => { ${source.join("")}\n return (${run})(${JSON.stringify(argument)}); })()`);
  }
}

const faults = [];
page.on("pageerror", (error) => faults.push(error.stack));
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || faults.push(`requested ${request.url()}`));

export async function withReport(name, use) {
  const address = pathToFileURL(path.join(folder, name)).href;
  try {
    const report = new Report();
    await page.goto(address);
    await report.settle();
    await use(report, page);
    assert.equal(page.url().split("#")[0], address);
  } finally {
    assert.deepEqual(faults.splice(0), []);
  }
}
