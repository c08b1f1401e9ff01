schema: 1
id: ion
summary: Give a Sophgo board its vendor's ION carveout
edits:
  - ion: vendor  # the size in the board's profile
