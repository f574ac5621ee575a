
// Enlarges a plot, which the list is too narrow for.

const enlarged = document.querySelector("#simulation dialog");
enlarged.onclick = () => enlarged.close();
for (const plot of all(".plot")) {
  plot.onclick = () => {
    enlarged.replaceChildren(plot.querySelector("img").cloneNode());
    enlarged.showModal();
  };
}
