// A slider only writes in the box beside it, which holds the option's value.
// A browser sends `change` for what a person does alone, so placing a slider never echoes back.
addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.closest(".slider")) return;
  const option = JSON.parse(target.id).slider;
  window.dash_clientside.set_props({ option }, { value: target.value });
});
