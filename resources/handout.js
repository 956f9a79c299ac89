// Shows the frame that the sliders point to. Every frame was worked out by BayesDec, so nothing is computed here.
(async () => {
  const bytes = Uint8Array.from(atob(document.getElementById("frames").textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { pieces, frames } = await new Response(stream).json();
  const sliders = [...document.querySelectorAll("#controls input")];

  function show() {
    let position = 0;
    for (const slider of sliders) {
      const values = JSON.parse(slider.dataset.values);
      position = position * values.length + slider.valueAsNumber;
      slider.labels[0].querySelector("output").textContent = values[slider.value];
      slider.setAttribute("aria-valuetext", values[slider.value]);
    }
    const [verdict, details, ...plots] = frames[position].map((i) => pieces[i]);
    document.getElementById("verdict").innerHTML = verdict;
    document.getElementById("details").innerHTML = details;
    document.getElementById("plots").innerHTML = plots.join("");
  }

  for (const slider of sliders) {
    slider.addEventListener("input", show);
    slider.disabled = false;
  }
  show();
})();
