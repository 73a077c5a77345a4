/** Each control is named after the attribute that it sets. */
export function bindSettings(form, stream) {
  form.addEventListener('change', ({ target: { type, name, value, checked } }) => {
    if (type === 'checkbox') stream.toggleAttribute(name, checked);
    else stream.setAttribute(name, value);
  });
}
