/** Draws frame `number` of a full-screen animation. The number is also written along the top, as 16 black or white bits. */
export function drawAnimation(context, number) {
  const { width, height } = context.canvas;
  const time = number / 60;
  const sky = context.createLinearGradient(0, 0, width, height);
  sky.addColorStop(0, `hsl(${time * 20} 60% 35%)`);
  sky.addColorStop(1, `hsl(${time * 20 + 120} 60% 55%)`);
  context.fillStyle = sky;
  context.fillRect(0, 0, width, height);
  context.font = 'bold 22px sans-serif';
  context.textAlign = 'center';
  for (let ball = 0; ball < 60; ball++) {
    const x = width * (0.5 + 0.47 * Math.sin(time * (0.2 + (ball % 7) * 0.06) + ball * 2.4));
    const y = height * (0.5 + 0.45 * Math.cos(time * (0.25 + (ball % 5) * 0.08) + ball * 1.7));
    context.fillStyle = `hsl(${ball * 37} 85% 62%)`;
    context.beginPath();
    context.arc(x, y, 24 + (ball % 6) * 7, 0, 2 * Math.PI);
    context.fill();
    context.fillStyle = '#111';
    context.fillText(ball, x, y + 8);
  }
  for (let bit = 0; bit < 16; bit++) {
    context.fillStyle = (number >> bit) & 1 ? '#fff' : '#000';
    context.fillRect(bit * 16, 0, 16, 16);
  }
}
