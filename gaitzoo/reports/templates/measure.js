// Plays the gait report's stick figures, and picks out the walk under the pointer.
"use strict";

const pageStyle = getComputedStyle(document.documentElement);
const INKS = {
  left: pageStyle.getPropertyValue("--left"),
  right: pageStyle.getPropertyValue("--right"),
  trunk: "#4a5568",
};
// In leg lengths. The head is not measured: it only helps the eye.
const VIEW_HEIGHT = 2.6, FLOOR_HEIGHT = 0.2, NECK = 0.2, HEAD_RADIUS = 0.11;
const FORWARD = 0, UP = 1, LEFT = 2;

// Each joint at a share of the way through the clip, or null where it was not tracked.
function poseAt(figure, share) {
  const place = share * (figure.frames.length - 1);
  const before = figure.frames[Math.floor(place)], after = figure.frames[Math.ceil(place)];
  return before.map((point, joint) => point && after[joint] && point.map(
    (value, axis) => (value + (after[joint][axis] - value) * (place % 1)) / figure.unitsInALeg));
}

function drawView(canvas, figure, pose, { title, across, middle }) {
  const pen = canvas.getContext("2d"), scale = canvas.height / VIEW_HEIGHT;
  const centre = middle * canvas.width, floor = canvas.height - FLOOR_HEIGHT * scale;
  const place = point => [centre + point[across] * scale, floor - point[UP] * scale];
  const stroke = (points, ink, width) => {
    Object.assign(pen, { strokeStyle: ink, lineWidth: width, lineCap: "round", lineJoin: "round" });
    pen.beginPath();
    points.forEach(point => pen.lineTo(...point));
    pen.stroke();
  };
  const reach = (across === FORWARD ? 0.95 : 0.5) * scale;
  stroke([[centre - reach, floor + 9], [centre + reach, floor + 9]], "#cfd5dd", 4);
  Object.assign(pen, { font: "24px system-ui, sans-serif", fillStyle: "#5b6675", textAlign: "center" });
  pen.fillText(title, centre, 40);

  for (const line of figure.lines) {
    stroke(line.joints.map(joint => pose[joint]).filter(Boolean).map(place), INKS[line.part], 11);
  }
  const [pelvis, chest] = ["pelvis", "chest"].map(name => pose[figure.joints.indexOf(name)]);
  if (pelvis && chest) {
    const spine = chest.map((value, axis) => value - pelvis[axis]);
    const head = chest.map((value, axis) => value + NECK * spine[axis] / Math.hypot(...spine));
    pen.fillStyle = "#c5ccd6";
    pen.beginPath();
    pen.arc(...place(head), HEAD_RADIUS * scale, 0, 2 * Math.PI);
    pen.fill();
  }
}

function setUpPlayer(player) {
  const [data, canvas, button, speed, clock, slider, playhead] =
    ["script", "canvas", "button", "select", "output", "input", ".playhead"]
      .map(selector => player.querySelector(selector));
  const figure = JSON.parse(data.textContent);
  const side = { title: "From the side", across: FORWARD, middle: 0.5 };
  const front = { title: "From the front", across: LEFT, middle: 0.79 };
  const views = figure.dimensions === 2 ? [side] : [{ ...side, middle: 0.32 }, front];
  let share = 0, request = null;

  function show() {
    const pose = poseAt(figure, share);
    canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
    views.forEach(view => drawView(canvas, figure, pose, view));
    const now = figure.clock.from + share * (figure.clock.to - figure.clock.from);
    clock.value = figure.clock.inFrames ? `frame ${now.toFixed(0)}` : `${now.toFixed(2)} s`;
    slider.value = share;
    playhead.style.left = `${100 * share}%`;
  }

  function play(last) {
    request = requestAnimationFrame(now => {
      const seconds = (now - (last ?? now)) / 1000;
      share = (share + seconds * speed.value / figure.seconds) % 1;
      show();
      play(now);
    });
    button.textContent = "Pause";
  }

  function pause() {
    cancelAnimationFrame(request);
    request = null;
    button.textContent = "Play";
  }

  button.addEventListener("click", () => (request === null ? play() : pause()));
  slider.addEventListener("input", () => {
    pause();
    share = Number(slider.value);
    show();
  });
  show();
}

function pickOut(event) {
  const number = event.target.closest("[data-walk]")?.dataset.walk
    ?? event.target.getAttribute("class")?.match(/walk-(\d+)/)?.[1];
  document.querySelectorAll(".picked").forEach(each => each.classList.remove("picked"));
  document.body.classList.toggle("picking", Boolean(number));
  document.querySelectorAll(`.walk-${number}, [data-walk="${number}"]`)
    .forEach(each => each.classList.add("picked"));
}

document.querySelectorAll(".player").forEach(setUpPlayer);
document.addEventListener("pointerover", pickOut);
