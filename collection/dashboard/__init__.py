"""The researcher's dashboard.

To add a page, route it under /dashboard from `attach_dashboard` in app.py, which is all that its protection
takes. In site.py, `view` and `action` check parameters and run a function in a thread, so that workers'
requests go on meanwhile; `dashboard_page` renders a template that extends dashboard/layout.html; and
`NAVIGATION` lists the tabs.

Browsers send a cookie to every port of a host, so access.py limits ours to a path that cannot be guessed.
"""
