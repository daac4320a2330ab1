project:
  output-dir: _docs

website:
  title: "ppm_nb"
  site-url: "/"
  description: "When will each open case finish, and why does a step take so long? Forecasts and duration models from event logs."
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
