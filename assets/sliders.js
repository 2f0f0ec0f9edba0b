// A slider only writes in the box beside it, which holds the option's value.
// A browser sends `change` for what a person does alone, so placing a slider never echoes back.
addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.closest(".slider")) return;
  window.dash_clientside.set_props(
    { option: JSON.parse(target.id).slider },
    { value: target.value },
  );
});
