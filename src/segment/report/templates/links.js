// MLflow shows the page in a frame that may not follow links, even to itself.
if (location.protocol === "blob:") {
  addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link) return;
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  });
}
