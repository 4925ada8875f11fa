// Uses the page of `costs.swift` as a reader would.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const having = (selector, text) => all(selector).find((node) => node.textContent.includes(text));
  const counts = () => all("td.count").map((cell) => Number(cell.textContent.replaceAll(",", "")));
  const seen = {
    firstLine: [...new TextEncoder().encode(document.querySelector("#source .text").textContent)],
    images: document.images.length,
    requests: performance.getEntriesByType("resource").length,
    descending: counts(),
  };
  having("th", "Count").click();
  seen.ascending = counts();

  having("#kinds button", "dynamic call").click();
  seen.kinds = [...new Set(all("td.kind").map((cell) => cell.textContent))];
  const margin = (text) => having("#source .line", text).querySelector(".heat");
  const [plain, hot] = [margin("var sum = 0"), margin("steps[index % 2]")];
  const isTinted = getComputedStyle(hot).backgroundColor !== getComputedStyle(plain).backgroundColor;
  seen.heat = { plain: plain.textContent, hot: hot.textContent, isTinted };

  hot.click();
  seen.function = document.querySelector("#function").selectedOptions[0].text;
  const shows = (pane, text) => having(`#${pane} .chosen`, text) !== undefined;
  seen.calls = { sil: shows("sil", "apply value"), ir: shows("ir", "call"), assembly: shows("assembly", "call") };
  document.title = JSON.stringify(seen);
}
