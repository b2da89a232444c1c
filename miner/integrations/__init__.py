"""Plugins that put mined examples into Sphinx and MkDocs pages.

Both work in three steps. Take a page that documents `acme.Client.get`:

1. The plugin notes each `shared.Slot` where examples may go: under that entry, or where the author asked for an API.
   `sphinx` leaves a placeholder node there, and `mkdocs_slots.find_slots` finds the places in the page's HTML.
2. Once all pages are read, `shared.examples` mines their APIs together, as `apimine site` does.
3. `Examples.blocks` says what each slot of a page shows, and the plugin writes it as docutils nodes or as HTML.
"""
