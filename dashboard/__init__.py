"""The web pages, figures and reports. Imports run down this list of the main parts:

- `pages/`, `routes.py`: a file a page; the routes that every lab shares
- `learn/`, `sweeps/`, `plans/`: the parts of the Learn, Sweep and Plan pages
- `workbench/`, `report/`, `replay.py`: the form, tabs and sharing; reports; the player's data
- `publishing/`: figures and tables for papers
- `views/`: what each lab adds to its page
- `panels/`: the tabs under the replay
- `components/`, `downloads.py`: pieces of pages, and of routes, that need no view
- `figures/`, `services.py`: Plotly figures; the cache and the workers that requests share

Every page keeps to these rules:

- Get a run from `services().cache`. One that is executed in the server takes time from every
  request.
- All long work is listed in `tasks.py`, so that the host can cancel it. A route gives its work
  `while_connected()`, and a script asks with `longRequest`. Links to `/api/` do so by themselves.
- The library and the lessons check `ownership.acting` themselves. Tasks and workers inherit it,
  but a bare thread would act as the host: start one with `threads.begin`.
- Every request must be safe to repeat, since a page sends it again when a lost server is back.
- Each change costs Dash a pass over every component, so keep pages small and write only what
  differs. A `Store` that changes alone redraws late. Return `no_update` for the unchanged members
  of an `ALL` output: merging the callbacks that they set off takes quadratic time.
- Show a notice with `notice_list`, or in a report with `Report.notices`.
"""
