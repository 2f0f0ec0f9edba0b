"""Styles and the player.

Plotly supplies the player's axes and zoom, but cannot redraw a machine or thousands of rectangles
every frame, so the player draws on canvases. The timeline's margins are fixed, which lets it find
the plot area from Plotly's public layout alone. A scene draws in `lane.size` on a `blankCanvas`,
and reads the pointer from `lane.pointOf`. It then needs nothing more for presentation mode.

Pages are built from the classes in `2-layout.css`, and add no breakpoint of their own:

- `workbench`, `sidebar`: a page beside a sidebar that can fold away
- `page`, `panel`: cards one under another, with and without a margin
- `columns`, `figures`, `row`: two cards side by side; as many as fit; controls that wrap
- `screen`: a first screen of the window's height, whose headline and warnings have a set place

These parts lean on what Dash does not promise. Should Dash change it:

- `batching.js` reads `window.store`, and the page becomes slower.
- `connection.js` recognises a callback's request by its start, and sends outdated ones too.
- `player/dash/labelling.js` corrects wrong roles, and the axe-core test fails if new ones appear.
- The style sheets name the `dash-` classes, and controls get Dash's own look.
"""
