"""Documentation sites: many APIs mined in one pass, and written as a folder of static pages.

Take `apimine site java.io -o site`, with a rule in apimine.toml that pins one use of `File.exists`.

1. `build.build` stops early if neither the code, the settings nor the folder has changed.
2. `selection.select` asks the `Census` of calls which APIs are under `java.io`, and keeps the public ones with enough
   uses. `File.exists` is one.
3. `mining.Miner` collects the uses of all of them, and hands each API to a worker. There `entry.EntryBuilder` clusters
   the uses of `File.exists` and writes an example for each pattern, as a query would.
4. `naming` gives each use a lasting name and anchor. `rules` finds the use that the pin names, and `curation` makes it
   the example of its pattern. The result is a `model.Entry`.
5. `publisher.Publisher` renders the entry with `pages` (HTML, with `diagram` and `scatter`) and `plain` (Markdown and
   JSON). `addresses` puts it at `api/java.io.-file/exists.html`.
6. `folder.Folder` swaps the new files in, and removes those of pages that are gone.

With `--javadoc`, `overloads` splits each entry by overload, and `javadoc` inserts the parts into Javadoc's pages.
"""
