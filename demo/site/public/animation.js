const WAVES = 14;
const STEP = 16;

const canvas = document.querySelector('canvas');
const context = canvas.getContext('2d', { alpha: false });

function drawWave(wave, seconds) {
  const { width, height } = canvas;
  const hue = seconds * 24 + wave * 11;
  context.fillStyle = context.createLinearGradient(0, 0, width, 0);
  context.fillStyle.addColorStop(0, `hsl(${hue} 75% ${74 - wave * 4}%)`);
  context.fillStyle.addColorStop(1, `hsl(${hue + 60} 75% ${66 - wave * 4}%)`);
  context.beginPath();
  context.moveTo(0, height);
  for (let x = 0; x < width + STEP; x += STEP) {
    const swell = Math.sin(x / 210 + seconds * 1.3 + wave) + Math.sin(x / 95 - seconds * 0.9 + wave * 2) / 2;
    context.lineTo(x, ((wave - 1 + swell * 0.6) * height) / (WAVES - 1));
  }
  context.lineTo(width + STEP, height);
  context.fill();
}

function draw(now) {
  if (canvas.width !== innerWidth || canvas.height !== innerHeight)
    Object.assign(canvas, { width: innerWidth, height: innerHeight });
  for (let wave = 0; wave < WAVES; wave++) drawWave(wave, now / 1000);
  requestAnimationFrame(draw);
}
requestAnimationFrame(draw);
