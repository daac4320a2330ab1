# The site's settings. nbs/_quarto.yml includes this file, and nbs/sidebar.yml lists the pages.
format:
  html:
    theme: default  # The named themes load fonts from the web.
    css: styles.css
    toc: true
    toc-depth: 2
    grid:
      sidebar-width: 280px
      body-width: 940px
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
    collapse-level: 2
