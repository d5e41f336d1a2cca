const add = (parent, tag, textContent = "") => parent.appendChild(Object.assign(document.createElement(tag), { textContent }));

fetch("openapi.json").then(response => response.json()).then(({ paths, components }) => {
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { summary, requestBody }] of Object.entries(methods)) {
      const card = Object.assign(add(document.getElementById("routes"), "section"), { className: "card" });
      add(card, "h2", `${method.toUpperCase()} ${path}`);
      add(card, "p", summary);
      const body = components.schemas[requestBody?.content["application/json"].schema.$ref.split("/").at(-1)];
      for (const [name, field] of Object.entries(body?.properties ?? {})) {
        const row = add(card, "p"), need = body.required?.includes(name) ? "required" : `default ${field.default ?? "none"}`;
        add(row, "code", name);
        row.append(` ${field.type ?? field.anyOf[0].type}, ${need}. ${field.description ?? ""}`);
      }
    }
  }
});
