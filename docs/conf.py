"""Sphinx's settings. `make site` runs it, through tools/build_site.py."""

project = html_title = "tfr-tutorial"
extensions = ["myst_nb"]
nb_execution_mode = "off"  # The site shows the outputs that nbval checked.
myst_heading_anchors = 3

html_theme = "sphinx_book_theme"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = False
html_theme_options = {
    "use_download_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],
}
