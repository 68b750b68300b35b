const parameters = [
  { name: "limit", in: "query", schema: { type: "integer" } },
  { name: "order", in: "query", schema: { type: "string", enum: ["oldest", "newest"] } },
];
const responses = { 200: { description: "Done" } };
const spec = {
  openapi: "3.0.0",
  info: { title: "Wayfarer", version: "1.0" },
  paths: { "/trips.json": { get: { summary: "List the trips", parameters, responses } } },
};
window.onload = () =>
  SwaggerUIBundle({
    spec,
    dom_id: "#swagger-ui",
    validatorUrl: null,
    presets: [SwaggerUIBundle.presets.apis, SwaggerUIStandalonePreset],
    layout: "StandaloneLayout",
  });
