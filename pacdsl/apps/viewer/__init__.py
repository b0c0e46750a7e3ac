"""The live page of `pacdsl view`, and the report that is the same page as one file.

`products` and what it imports run in the worker; `routes` and what it imports run in the server, with no kernel.
"""

from pacdsl.runtimes.formats.export import EXTENSIONS

# For a request's `writers`.
WRITERS = {".html": "pacdsl.apps.viewer.report:write"}
# Every format that can be written, the report among them.
WRITTEN = (*EXTENSIONS, *WRITERS)
