// What every page gains from scripts. All of it also works without them.

for (const select of document.querySelectorAll(".filters select")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}

// Empty filters would only clutter the address.
document.querySelector("form.search")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

for (const details of document.querySelectorAll("details[data-load]")) {
  details.addEventListener("toggle", async () => {
    const place = details.querySelector("div");
    place.textContent = "Working it out…";
    try {
      const response = await fetch(details.dataset.load);
      const text = await response.text();
      if (!response.ok) throw new Error(text);
      place.replaceWith(new DOMParser().parseFromString(text, "text/html").querySelector(".reasons"));
    } catch (error) {
      place.textContent = error.message;
    }
  }, { once: true });
}
