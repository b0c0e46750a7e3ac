"""The live page of `pacdsl view`, and the report that is the same page as one file.

`products` and what it imports run in the worker; `routes` and what it imports run in the server, with no kernel.
"""

# For a request's `writers`.
WRITERS = {".html": "pacdsl.apps.viewer.report:write"}
