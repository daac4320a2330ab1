# The site's settings are in ../_quarto.yml.
project:
  type: website
  resources: [assets/katex/]

website:
  llms-txt: true  # Also forces a serial render; nbdev's parallel one drops ../_quarto.yml.

metadata-files: [../_quarto.yml, nbdev.yml, sidebar.yml]
