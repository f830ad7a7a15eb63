// What every page gains from scripts. All of it also works without them.

import { pageAt } from "./dom.js";

function setUpSearch(form) {
  const showExample = () => (form.q.placeholder = form.by.selectedOptions[0].dataset.example);
  // The arrow keys change a list at every step, so by keyboard it takes Enter.
  let byKeyboard = false;
  form.addEventListener("pointerdown", () => (byKeyboard = false));
  form.addEventListener("keydown", (event) => {
    byKeyboard = true;
    if (event.key !== "Enter" || !event.target.matches(".filters select")) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("change", ({ target }) => {
    showExample();
    if (target.matches(".filters select") && !byKeyboard) form.requestSubmit();
  });
  // Empty filters would only clutter the address.
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
  // After Back, the form must say what the list shows, and not what led away from it.
  addEventListener("pageshow", (event) => {
    if (event.persisted) form.reset();
    showExample();
  });
}

async function loadReasons(details) {
  const [place, address] = [details.querySelector("div"), details.dataset.load];
  delete details.dataset.load;
  place.textContent = "Working it out…";
  try {
    place.replaceWith((await pageAt(address)).querySelector(".reasons"));
  } catch (error) {
    place.textContent = error.message;
    details.dataset.load = address;
  }
}

document.querySelectorAll("form.search").forEach(setUpSearch);
document.addEventListener("toggle", ({ target }) => target.open && target.dataset.load && loadReasons(target), true);
