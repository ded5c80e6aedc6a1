"""Worker forms and the dashboard: templates, styles and ES modules."""
