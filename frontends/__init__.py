"""Worker forms and the dashboard: templates, styles and ES modules.

To add a form:
1. Write a `Form` (forms.py). Its `check` is the only validation; `Answers` (answers.py) reads untrusted JSON.
2. Extend templates/form.html with the macros in fields.html, and render it with `render_form`. A control's
   name is its path in the answers.
3. Name a script in the `script` block: plain_form.js, or your own that calls `start(draw)` from task.js.
The content security policy allows no inline script or `style` attribute. Shared styles are in
static/style.css. To show an event's picture, call `picture.picture(event)` and link static/picture.css.

A page embeds <script type="application/json" id="task">, which is all that a scripted worker needs:
    form, kind              narration or grounding; normal, boring or failed
    check_url, submit_url   where to POST {"answers": {...}, "pasted": 0}
    answers                 those that the form starts with
    key, seconds_left       the work's name in browser storage (empty in a preview), and its time limit
    offered                 narration form: the objects to pick from
    narration, draft        grounding form: the two records, and nothing about where they came from
`narration_form.answers_for(narration)` and `grounding_answers.answers_for(record, narration)` turn a record
into answers. A script enters by posting link=SECRET to the part of its link before the #, and keeps the
cookie.

The replies:
    200 to a check     {"problems": [{"field", "message"}], "preview": html}; field is a dotted path
    200 to a submit    {"next": url}, also to a repeat of the same submission
    422 to a submit    {"problems": [...]}
    409                the item has been handed in
    408, 429, 5xx      the page retries, as after a network error, at most 15 seconds apart
    other 4xx          {"message", "next"}; the page shows them and keeps the text
"""
