# The site's settings are in ../_quarto.yml.
project:
  type: website
  resources: [assets/katex/]

website:
  llms-txt: true  # Also makes `nbdev-docs` render serially; in parallel it drops ../_quarto.yml.

# `make docs` writes sidebar.yml.
metadata-files: [../_quarto.yml, nbdev.yml, sidebar.yml]
