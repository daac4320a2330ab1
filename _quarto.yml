# The site's settings, which nbs/_quarto.yml includes. scripts/manual/sidebar.py orders the pages.
format:
  html:
    theme: default  # The named themes load fonts from the web.
    css: styles.css
    toc: true
    toc-depth: 3
    toc-location: right-body  # styles.css shows one of the two, as the window allows.
    grid:
      sidebar-width: 260px
      body-width: 1000px
      margin-width: 220px
    code-overflow: scroll
    html-math-method:
      method: katex
      url: /assets/katex/

website:
  page-navigation: true
  page-footer: "ppm_nb is free software under the Apache License 2.0."
  search:
    location: navbar
    type: overlay
  navbar:
    background: "#0b4f7a"
    foreground: "#ffffff"
  sidebar:
    style: docked
    collapse-level: 1
