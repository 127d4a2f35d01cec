// Suggest people as the user types, in the ARIA combobox pattern.
// `data-people` says what a choice does: "open" the person's page, or "fill" the field.

// A search of millions of names is worth starting only when the typing pauses.
const PAUSE_MS = 100;

function suggestPeople(input) {
  const list = document.createElement("ul");
  list.id = `${input.id}-suggestions`;
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", "People");
  input.after(list);
  input.autocomplete = "off";
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  let people = [];
  let active = -1;
  let pause;

  function show(found) {
    people = found;
    list.replaceChildren(...people.map(option));
    list.hidden = !people.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function option(person, place) {
    const item = document.createElement("li");
    const count = document.createElement("small");
    count.textContent = person.mentions.toLocaleString("en");
    item.id = `${list.id}-${place}`;
    item.setAttribute("role", "option");
    item.append(person.person, count);
    // A click would come too late: the field loses focus first, and the list closes.
    item.addEventListener("mousedown", (event) => {
      event.preventDefault();
      choose(person);
    });
    return item;
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", at === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function choose({ person, person_id }) {
    input.value = person;
    show([]);
    if (input.dataset.people === "open") {
      location.assign(`/person?${new URLSearchParams({ name: person_id })}`);
    }
  }

  async function suggest() {
    const typed = input.value;
    const reply = await fetch(`/suggest?${new URLSearchParams({ q: typed })}`);
    const found = reply.ok ? await reply.json() : [];
    // Replies can overtake each other.
    if (typed === input.value && document.activeElement === input) show(found);
  }

  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(suggest, PAUSE_MS);
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    if (event.key === "ArrowDown") activate((active + 1) % people.length);
    else if (event.key === "ArrowUp") activate((active < 1 ? people.length : active) - 1);
    else if (event.key === "Enter" && active >= 0) choose(people[active]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  show([]);
}

document.querySelectorAll("[data-people]").forEach(suggestPeople);
