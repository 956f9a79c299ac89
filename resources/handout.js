// Shows the frame that the sliders point to. Every frame was worked out by BayesDec, so nothing is computed here.
(async () => {
  const bytes = Uint8Array.from(atob(document.getElementById("frames").textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { pieces, frames } = await new Response(stream).json();
  const sliders = [...document.querySelectorAll("#controls input")];
  const shown = {};

  function show() {
    let position = 0;
    for (const slider of sliders) {
      const values = JSON.parse(slider.dataset.values);
      const [value, rescaled] = values[slider.value];
      position = position * values.length + slider.valueAsNumber;
      slider.labels[0].querySelector("output").textContent = value;
      slider.nextElementSibling.textContent = rescaled;
      slider.setAttribute("aria-valuetext", `${value} ${rescaled}`.trim());
    }
    const top = () => document.querySelector("main").getBoundingClientRect().top;
    const before = top();
    for (const [id, numbers] of Object.entries(frames[position])) {
      const markup = numbers.map((i) => pieces[i]).join("");
      if (markup !== shown[id]) document.getElementById(id).innerHTML = shown[id] = markup;
    }
    scrollBy(0, top() - before); // the slider stays under the finger if the text above it wraps anew
  }

  for (const slider of sliders) {
    slider.addEventListener("input", show);
    slider.disabled = false;
  }
  show();
})();
