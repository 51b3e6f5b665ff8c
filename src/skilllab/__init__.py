"""Show a web task in JupyterLab, get a checked skill, run it headless."""
