// A palette from one brand colour, with WCAG AA contrast whatever that colour is.

const LEAST_CONTRAST = 4.6;
const DARKEST_SURFACE = [238, 241, 244];

// Any CSS colour as it would look on white. A canvas ignores one that it cannot read.
function channelsOf(colour) {
  const canvas = document.createElement("canvas").getContext("2d");
  canvas.fillStyle = SERVED.colour;
  canvas.fillStyle = colour;
  const hex = /^#(..)(..)(..)$/.exec(canvas.fillStyle);
  // Reading pixels is the last resort: browsers that resist fingerprinting falsify them.
  if (hex) return hex.slice(1).map((pair) => parseInt(pair, 16));
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
  return [red, green, blue].map((value) => Math.round(255 - ((255 - value) * alpha) / 255));
}

function luminance(channels) {
  const [red, green, blue] = channels
    .map((value) => value / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(light, dark) {
  return (luminance(light) + 0.05) / (luminance(dark) + 0.05);
}

function paint(element, colour) {
  const brand = channelsOf(colour);
  let accent = brand;
  while (contrast(DARKEST_SURFACE, accent) < LEAST_CONTRAST) {
    accent = accent.map((value) => Math.floor(value * 0.95));
  }
  element.style.setProperty("--brand", `rgb(${brand})`);
  element.style.setProperty("--on-brand", contrast([255, 255, 255], brand) >= 4.5 ? "#fff" : "#000");
  element.style.setProperty("--accent", `rgb(${accent})`);
}
