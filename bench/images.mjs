// edit-image against odiff and ImageMagick, on frames of the fixture app.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { interleave, milliseconds, peers, phase, root, row, run } from "./harness.mjs";

export default function () {
  phase("images");
  const see = (/** @type {string[]} */ ...words) =>
    JSON.parse(run(["see-act", "--json", ...words])).screenshot;
  const frames = () => [see("shot"), see("shot", "--scale", "6", "--timeout", "60")];
  see("open", join(root, "fixtures/trips"));
  const before = frames();
  see("type", "Destination", "Lisbon", "--enter");
  const after = frames();
  see("close");

  const odiff = join(peers, `node_modules/@odiff/linux-${process.arch}/odiff`);
  chmodSync(odiff, 0o755);
  const timed =
    (/** @type {string[]} */ ...words) =>
    () =>
      milliseconds(() => run(words, { allowed: [0, 1, 22] }));
  for (const [index, size] of ["1280x800", "37 megapixels"].entries()) {
    const pair = [before[index], after[index]];
    const [ours, theirs] = interleave(index ? 3 : 15, [
      timed("edit-image", "diff", ...pair, "-o", "a.png"),
      timed(odiff, ...pair, "b.png", "--aa"),
    ]);
    row(`Diff two frames of ${size} and write the picture`, ours, "odiff", theirs, 0.6);
  }
  const memory = run([
    "sh",
    "-c",
    '/usr/bin/time -q -f %M edit-image diff "$0" "$1" -o a.png 2>&1 >/dev/null | tail -n 1',
    before[1],
    after[1],
  ]);
  row(
    "Peak memory at 37 megapixels",
    Number(memory) / 1024,
    "one decoded image",
    (7680 * 4800 * 4) / 2 ** 20,
    4,
    "MB",
  );

  const magick = (/** @type {string} */ tool) => join(run(["which", "montage"]).trim(), "..", tool);
  const crop = [
    timed("edit-image", "crop", after[0], "300,40,640,400", "-o", "a.png"),
    timed(magick("convert"), after[0], "-crop", "640x400+300+40", "b.png"),
  ];
  const four = [before[0], after[0], after[0], before[0]];
  const sheet = [
    timed("edit-image", "nup", ...four, "-o", "a.png"),
    timed(magick("montage"), ...four, "-tile", "2x2", "-geometry", "+16+16", "b.png"),
  ];
  for (const [work, measures] of Object.entries({
    "Crop a frame": crop,
    "A sheet of four frames": sheet,
  })) {
    const [ours, theirs] = interleave(7, measures);
    row(work, ours, "ImageMagick", theirs, 0.5);
  }
}
